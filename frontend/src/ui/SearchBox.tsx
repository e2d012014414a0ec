import { TextInput } from "@mantine/core";
import { useDebouncedCallback } from "@mantine/hooks";
import { Search } from "lucide-react";
import { useEffect, useState } from "react";

interface Props {
  placeholder: string;
  value: string;
  onSearch: (text: string) => void;
}

export function SearchBox({ placeholder, value, onSearch }: Props) {
  const [text, setText] = useState(value);
  const searchSoon = useDebouncedCallback(onSearch, 250);
  useEffect(() => setText(value), [value]);
  return (
    <TextInput
      type="search"
      size="xs"
      flex="1 1 200px"
      maw={280}
      maxLength={200}
      aria-label="Search"
      placeholder={placeholder}
      leftSection={<Search size={14} />}
      value={text}
      onChange={({ target }) => {
        setText(target.value);
        searchSoon(target.value);
      }}
    />
  );
}
