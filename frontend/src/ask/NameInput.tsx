import { CloseButton, Combobox, Text, TextInput, useCombobox } from "@mantine/core";
import { useDebouncedValue } from "@mantine/hooks";
import { keepPreviousData } from "@tanstack/react-query";
import { createContext, use, useState } from "react";
import { api } from "../api/client";
import { Types } from "./types";

type Kind = "entity" | "relation";

/** The dataset's bare name, on a page that answers from its newest facts and so offers their names. */
export const NewestFacts = createContext<string | undefined>(undefined);

function useNames(dataset: number, kind: Kind, search: string, enabled: boolean) {
  const params = {
    path: { dataset: use(NewestFacts) ?? String(dataset) },
    query: { kind, search },
  };
  return api.useQuery(
    "get",
    "/api/datasets/{dataset}/names",
    { params },
    { enabled, placeholderData: keepPreviousData, staleTime: 60_000 },
  );
}

/** The label of an id; the name itself until that is known, or if it is no id. */
export function useLabel(dataset: number, kind: Kind, name: string): string {
  const found = useNames(dataset, kind, name, name !== "").data?.items;
  return found?.find(({ id }) => id === name)?.label ?? name;
}

interface Props {
  dataset: number;
  kind: Kind;
  label: string;
  placeholder?: string;
  /** Options that stand before the graph's names while nothing is typed. */
  offered?: { id: string; about: string }[];
  mayBeNew?: boolean;
  value: string;
  onChange: (name: string) => void;
}

export function NameInput(props: Props) {
  const { dataset, kind, label, placeholder, offered = [], value, onChange } = props;
  const combobox = useCombobox({ onDropdownClose: () => combobox.resetSelectedOption() });
  const [typed, setTyped] = useState<string | null>(null);
  const [search] = useDebouncedValue(typed ?? "", 120);
  const matches = useNames(dataset, kind, search, combobox.dropdownOpened).data?.items;
  const shown = useLabel(dataset, kind, value);

  function choose(name: string) {
    setTyped(null);
    combobox.closeDropdown();
    onChange(name);
  }

  return (
    <Combobox store={combobox} onOptionSubmit={choose}>
      <Combobox.Target withExpandedAttribute>
        <TextInput
          label={label}
          flex={{ sm: kind === "relation" ? 2 : 1 }}
          placeholder={placeholder ?? "Type a label or an id"}
          miw={200}
          title={shown}
          value={typed ?? shown}
          rightSection={
            value && (
              <CloseButton
                size="sm"
                aria-label={`Clear ${label.toLowerCase()}`}
                onClick={() => choose("")}
              />
            )
          }
          onChange={({ target }) => {
            setTyped(target.value);
            combobox.resetSelectedOption();
            combobox.openDropdown();
          }}
          onClick={() => combobox.openDropdown()}
          onFocus={({ target }) => target.select()}
          onBlur={() => (typed === null ? combobox.closeDropdown() : choose(typed))}
          onKeyDown={({ key }) => {
            if (key === "Enter" && typed !== null && combobox.getSelectedOptionIndex() < 0)
              choose(typed);
          }}
        />
      </Combobox.Target>
      <Combobox.Dropdown hidden={!matches || (props.mayBeNew && matches.length === 0)}>
        <Combobox.Options mah={320} style={{ overflowY: "auto" }}>
          {offered
            .filter(({ id }) => id.startsWith(typed ?? ""))
            .map(({ id, about }) => (
              <Combobox.Option key={id} value={id}>
                {id}
                <Text size="xs" opacity={0.7}>
                  {about}
                </Text>
              </Combobox.Option>
            ))}
          {matches?.map((match) => (
            <Combobox.Option key={match.id} value={match.id} className="name">
              {match.label} <Types types={match.types} />
              <Text size="xs" opacity={0.7} lineClamp={1}>
                {[match.id !== match.label && match.id, match.description]
                  .filter(Boolean)
                  .join(" · ")}
              </Text>
            </Combobox.Option>
          ))}
          {matches?.length === 0 && (
            <Combobox.Empty>No {kind} has that in its name.</Combobox.Empty>
          )}
        </Combobox.Options>
      </Combobox.Dropdown>
    </Combobox>
  );
}
