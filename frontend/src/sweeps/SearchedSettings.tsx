import { Button, Code, Input, TextInput } from "@mantine/core";
import type { PanelProps } from "../launch/LaunchForm";
import { SettingsPanel } from "../launch/SettingsPanel";
import { describe, schemaOf } from "../launch/schema";
import { bySetting, spacesText } from "./spaceText";
import type { SweepDraft } from "./useSweepDraft";

export function SearchedSettings({ draft, faults }: PanelProps<SweepDraft>) {
  const { values, set, chosen, properties, body, preview } = draft;
  const searched = [...bySetting(preview.data?.spaces ?? {})];
  const hints = Object.fromEntries(searched.map(([name, each]) => [name, spacesText(each)]));
  const required = chosen.flatMap((model) => schemaOf(model).required);
  return (
    <SettingsPanel
      about={
        <>
          One value fixes a setting. <Code>8, 16</Code>, <Code>0..0.5</Code> or{" "}
          <Code>0.01..1 log</Code> searches it, in place of the grey built-in space.
          {faults.space && <Input.Error mt={4}>The space: {faults.space}</Input.Error>}
        </>
      }
      names={Object.keys(properties)}
      first={["dim", "epochs"]}
      matters={(name) =>
        required.includes(name) || name in hints || name in values.texts || name in faults
      }
      actions={
        !body.space &&
        chosen.length === 1 &&
        searched.length > 0 && (
          <Button
            size="compact-sm"
            variant="subtle"
            onClick={() => set({ texts: { ...values.texts, ...hints } })}
          >
            Edit the built-in space
          </Button>
        )
      }
      field={(name) => (
        <TextInput
          key={name}
          label={name}
          description={describe(properties[name] ?? {})}
          placeholder={hints[name] ?? "As the recipe"}
          autoComplete="off"
          value={values.texts[name] ?? ""}
          error={faults[name]}
          onChange={({ target }) => set({ texts: { ...values.texts, [name]: target.value } })}
        />
      )}
    />
  );
}
