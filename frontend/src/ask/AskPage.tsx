import { Grid } from "@mantine/core";
import { ChangeFacts } from "../facts/ChangeFacts";
import { useUrlState } from "../ui/useUrlState";
import { ModelPage } from "./ModelPage";
import { Nearest } from "./Nearest";
import { Predictions } from "./Predictions";
import { QuestionForm } from "./QuestionForm";
import { type AskProps, DEFAULTS, isNew } from "./question";

export function AskPage() {
  const [question, change] = useUrlState(DEFAULTS);
  return (
    <ModelPage
      title="Predict"
      about="Give two parts of a fact, and a trained model ranks the third"
      wanted={question}
      onDataset={(dataset) => change({ ...DEFAULTS, dataset })}
    >
      {({ reference, dataset, runs, run }) => {
        const ask: AskProps = {
          dataset,
          question: { ...question, dataset: reference },
          change: (changes) => change({ dataset: reference, ...changes }),
        };
        return (
          <>
            <QuestionForm {...ask} runs={runs} answering={Number(question.run) || run} />
            <ChangeFacts {...ask} />
            <Grid>
              <Grid.Col span={{ base: 12, md: 8 }}>
                <Predictions {...ask} />
              </Grid.Col>
              <Grid.Col span={{ base: 12, md: 4 }}>
                {!isNew(question) && !question.suppose && <Nearest {...ask} />}
              </Grid.Col>
            </Grid>
          </>
        );
      }}
    </ModelPage>
  );
}
