import { Button, Grid, Group, Select, SimpleGrid, Stack, TagsInput, Text } from "@mantine/core";
import { ChevronDown, ChevronUp, Play } from "lucide-react";
import { useState } from "react";
import { useNavigate } from "react-router";
import { api, type Schemas } from "../api/client";
import { ApiError } from "../api/errors";
import { type Dataset, DatasetSelect, useDatasets } from "../datasets/DatasetChoice";
import { setting } from "../format";
import { Panel } from "../ui/Page";
import { curl, Snippet } from "../ui/Snippet";
import { Failure } from "../ui/states";
import { BELOW_INPUT, type FieldSchema, parseSetting, SettingField } from "./SettingField";
import { useResolved } from "./useResolved";

const ALWAYS_SHOWN = ["dim", "epochs", "seed"];
const DEVICES = [
  { value: "auto", label: "Any worker" },
  { value: "cuda", label: "GPU only" },
  { value: "cpu", label: "CPU only" },
];

interface Props {
  firstDataset: Dataset;
  models: Schemas["Model"][];
  /** The run to clone. */
  source?: Schemas["Run"];
}

export function RunForm({ firstDataset, models, source }: Props) {
  const navigate = useNavigate();
  const datasets = useDatasets().data?.items;
  const [dataset, setDataset] = useState(firstDataset);
  const [modelName, setModelName] = useState(source?.model);
  const [recipe, setRecipe] = useState(source?.recipe ?? "default");
  const [device, setDevice] = useState(source?.device ?? "auto");
  const [tags, setTags] = useState<string[]>([]);
  const [showAll, setShowAll] = useState(false);
  const [texts, setTexts] = useState(() =>
    Object.fromEntries(
      Object.entries(source?.overrides ?? {}).map(([name, value]) => [name, setting(value)]),
    ),
  );

  const model = models.find((each) => (modelName ? each.name === modelName : each.default));
  const { properties = {}, required = [] } = (model?.config_schema ?? {}) as {
    properties?: Record<string, FieldSchema>;
    required?: string[];
  };
  const config = Object.fromEntries(
    Object.entries(properties).flatMap(([name, schema]) => {
      const text = texts[name]?.trim();
      return text ? [[name, parseSetting(schema, text)]] : [];
    }),
  );
  const body = {
    dataset: `${dataset.name}@${dataset.version}`,
    model: model?.name ?? modelName,
    ...(recipe !== "default" && { recipe }),
    ...(Object.keys(config).length > 0 && { config }),
    ...(device !== "auto" && { device }),
    ...(tags.length > 0 && { tags }),
  };

  const resolved = useResolved(dataset.id, model?.name ?? "", recipe, config);
  const submit = api.useMutation("post", "/api/runs", {
    meta: { showsErrors: true },
    onSuccess: (run) => navigate(`/runs/${run.id}`),
  });
  const refused: unknown =
    JSON.stringify(submit.variables?.body) === JSON.stringify(body) && submit.error;
  const error: unknown = refused || resolved.error;
  const faults = error instanceof ApiError ? error.fields : {};
  const names = Object.keys(properties);
  const shown = [
    ...ALWAYS_SHOWN.filter((name) => name in properties),
    ...names.filter(
      (name) =>
        !ALWAYS_SHOWN.includes(name) &&
        (showAll || required.includes(name) || name in texts || name in faults),
    ),
  ];

  return (
    <form
      onSubmit={(event) => {
        event.preventDefault();
        submit.mutate({ body });
      }}
    >
      <Grid>
        <Grid.Col span={{ base: 12, md: 8 }}>
          <Stack>
            <Panel title="What to train">
              <SimpleGrid cols={{ base: 1, sm: 3 }}>
                <DatasetSelect
                  label="Dataset"
                  dataset={dataset}
                  onChange={(id) =>
                    setDataset(datasets?.find((each) => String(each.id) === id) ?? dataset)
                  }
                />
                <Select
                  {...BELOW_INPUT}
                  label="Model"
                  description={model && `${model.summary} ${model.paper}`}
                  allowDeselect={false}
                  maxDropdownHeight={420}
                  data={models.map(({ name, title }) => ({ value: name, label: title }))}
                  value={model?.name}
                  error={faults.model}
                  onChange={(name) => {
                    setModelName(name ?? undefined);
                    setRecipe("default");
                  }}
                />
                <Select
                  {...BELOW_INPUT}
                  label="Recipe"
                  description={model?.recipes.find(({ name }) => name === recipe)?.description}
                  allowDeselect={false}
                  data={model?.recipes.map(({ name }) => name)}
                  value={recipe}
                  error={faults.recipe}
                  onChange={(name) => setRecipe(name ?? "default")}
                />
              </SimpleGrid>
            </Panel>
            <Panel
              title="Settings"
              about="An empty field takes the grey value, which the recipe chose for this dataset."
              actions={
                <Button
                  size="compact-sm"
                  variant="subtle"
                  aria-expanded={showAll}
                  rightSection={showAll ? <ChevronUp size={14} /> : <ChevronDown size={14} />}
                  onClick={() => setShowAll(!showAll)}
                >
                  {showAll ? "Fewer settings" : `All ${names.length} settings`}
                </Button>
              }
            >
              <SimpleGrid cols={{ base: 1, xs: 2, sm: 3 }}>
                {shown.map((name) => (
                  <SettingField
                    key={name}
                    name={name}
                    schema={properties[name] ?? {}}
                    fallback={resolved.values?.[name]}
                    text={texts[name] ?? ""}
                    error={faults[name]}
                    onChange={(text) => setTexts({ ...texts, [name]: text })}
                  />
                ))}
              </SimpleGrid>
            </Panel>
          </Stack>
        </Grid.Col>
        <Grid.Col span={{ base: 12, md: 4 }}>
          <Stack pos="sticky" top={74}>
            <Panel title="Start">
              <Group grow align="start">
                <Select
                  label="Device"
                  allowDeselect={false}
                  data={DEVICES}
                  value={device}
                  onChange={(next) => setDevice(next as typeof device)}
                />
                <TagsInput
                  label="Tags"
                  maxLength={64}
                  value={tags}
                  error={faults.tags}
                  onChange={setTags}
                />
              </Group>
              {refused instanceof Error && <Failure error={refused} />}
              <Button type="submit" loading={submit.isPending} leftSection={<Play size={15} />}>
                Start run
              </Button>
              <Text size="xs" c="dimmed">
                The same from a terminal:
              </Text>
              <Snippet text={curl("/api/runs", body)} />
            </Panel>
          </Stack>
        </Grid.Col>
      </Grid>
    </form>
  );
}
