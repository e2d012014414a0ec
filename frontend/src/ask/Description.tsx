import { TextInput } from "@mantine/core";
import { useState } from "react";

/** For a run that reads text, and so can answer about an entity that the graph lacks. */
export function Description(props: { value: string; onChange: (text: string) => void }) {
  const [typed, setTyped] = useState(props.value);
  const send = () => typed !== props.value && props.onChange(typed.trim());
  return (
    <TextInput
      label="Description"
      placeholder="Only for an entity that the graph lacks: type its name above, and describe it here"
      maxLength={2000}
      value={typed}
      onChange={({ target }) => setTyped(target.value)}
      onBlur={send}
      onKeyDown={({ key }) => key === "Enter" && send()}
    />
  );
}
