import type { ComboboxItem, OptionsFilter } from "@mantine/core";

const fold = (text: string) =>
  text
    .normalize("NFKD")
    .replace(/\p{Diacritic}/gu, "")
    .toLowerCase();

/** Whether a search finds a text, whatever their letter case and accents. */
export const matches = (text: string, search: string) => fold(text).includes(fold(search.trim()));

/** The same for Mantine's searchable lists. */
export const filter: OptionsFilter = ({ options, search, limit }) => {
  const found = ({ label }: ComboboxItem) => matches(label, search);
  return options
    .map((option) =>
      "group" in option ? { ...option, items: option.items.filter(found) } : option,
    )
    .filter((option) => "group" in option || found(option))
    .slice(0, limit);
};
