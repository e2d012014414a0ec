import type { PanelProps } from "./LaunchForm";
import { SettingField } from "./SettingField";
import { SettingsPanel } from "./SettingsPanel";
import type { Draft } from "./useDraft";

export function RunSettings({
  draft: { values, set, properties, required, resolved },
  faults,
}: PanelProps<Draft>) {
  const { texts, startFrom } = values;
  return (
    <SettingsPanel
      about={
        startFrom
          ? `Empty fields follow from run ${startFrom}.`
          : "An empty field takes the grey value, which the recipe chose for this dataset."
      }
      names={Object.keys(properties)}
      first={["dim", "epochs", "seed", "refit", "confidence"]}
      matters={(name) => required.includes(name) || name in texts || name in faults}
      field={(name) => (
        <SettingField
          key={name}
          name={name}
          schema={properties[name] ?? {}}
          fallback={resolved.values?.[name]}
          text={texts[name] ?? ""}
          error={faults[name]}
          onChange={(text) => set({ texts: { ...texts, [name]: text } })}
        />
      )}
    />
  );
}
