import { api } from "../api/client";
import { Panel } from "../ui/Page";
import { Loaded } from "../ui/states";
import { Answers } from "./Answers";
import { useLabel } from "./NameInput";
import { type AskProps, modelChoice, subjectPart } from "./question";

export function Nearest({ dataset, question, change }: AskProps) {
  const part = subjectPart(question.find);
  const entity = question[part];
  const label = useLabel(dataset.id, "entity", entity);
  const nearest = api.useQuery(
    "get",
    "/api/nearest",
    { params: { query: { entity, ...modelChoice(question) } } },
    { enabled: entity !== "" },
  );
  return (
    <Panel
      title="Nearest entities"
      about={
        entity
          ? `Most like ${label}, in the model's vectors`
          : `Choose a ${part} to see what the model finds alike.`
      }
    >
      {entity && (
        <Loaded query={nearest} height={400}>
          {({ predictions }) => (
            <Answers
              label="Nearest entities"
              answers={predictions}
              scoreName="Cosine"
              onPick={(id) => change({ [part]: id })}
            />
          )}
        </Loaded>
      )}
    </Panel>
  );
}
