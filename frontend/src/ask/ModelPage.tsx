import { Select } from "@mantine/core";
import { Database, Trophy } from "lucide-react";
import type { ReactNode } from "react";
import { type Dataset, isBareName, pinned, useDatasets } from "../datasets/dataset";
import { WithDataset } from "../datasets/WithDataset";
import { Scope } from "../entity/links";
import { Page } from "../ui/Page";
import { Empty, Loaded } from "../ui/states";
import { AskTabs } from "./AskTabs";
import { NewestFacts } from "./NameInput";
import { type Answerer, useAnswerer } from "./useAnswerer";

interface Props {
  title: string;
  about: string;
  /** From the URL. Either may be empty. */
  wanted: { dataset: string; run: string };
  onDataset: (reference: string) => void;
  children: (answerer: Answerer) => ReactNode;
}

/** A page that has nothing to show without a trained model. */
export function ModelPage({ title, about, wanted, onDataset, children }: Props) {
  return (
    <WithDataset wanted={wanted.dataset} defaultBy="name">
      {(named) => {
        const reference = wanted.dataset || named.name;
        const value = isBareName(reference) ? named.name : pinned(named);
        return (
          <Page
            title={title}
            about={about}
            actions={<ReferenceSelect value={value} onChange={onDataset} />}
          >
            <Scope value={{ dataset: reference, run: wanted.run }}>
              <AskTabs />
              <NewestFacts value={isBareName(reference) ? named.name : undefined}>
                <WithAnswerer key={reference} reference={reference} named={named} run={wanted.run}>
                  {children}
                </WithAnswerer>
              </NewestFacts>
            </Scope>
          </Page>
        );
      }}
    </WithDataset>
  );
}

/** Each dataset's name, followed by its versions if it has several. */
function ReferenceSelect({ value, onChange }: { value: string; onChange: Props["onDataset"] }) {
  const listed = useDatasets().data?.items ?? [];
  const references = [...new Set(listed.map(({ name }) => name))].flatMap((name) => {
    const versions = listed.filter((dataset) => dataset.name === name);
    return versions.length > 1 ? [name, ...versions.map(pinned)] : [name];
  });
  return (
    <Select
      aria-label="Dataset"
      w={240}
      searchable={references.length > 8}
      leftSection={<Database size={15} />}
      data={references.includes(value) ? references : [value, ...references]}
      value={value}
      onChange={(next) => next && onChange(next)}
    />
  );
}

type AnswererProps = { reference: string; named: Dataset; run: string } & Pick<Props, "children">;

function WithAnswerer({ reference, named, run, children }: AnswererProps) {
  return (
    <Loaded query={useAnswerer(reference, named, run)}>
      {(answerer) =>
        answerer ? (
          children(answerer)
        ) : (
          <Empty
            icon={Trophy}
            title="No model to ask yet"
            next={{ to: `/new?dataset=${named.id}`, label: "Start a run" }}
          >
            This needs a finished run on {isBareName(reference) ? "this dataset" : "this version"}.
          </Empty>
        )
      }
    </Loaded>
  );
}
