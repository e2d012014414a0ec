import { Grid } from "@mantine/core";
import { DatasetSelect, WithDataset } from "../datasets/DatasetChoice";
import { Page } from "../ui/Page";
import { useUrlState } from "../ui/useUrlState";
import { QuestionForm } from "./QuestionForm";
import { type AskProps, DEFAULTS } from "./question";
import { Nearest, Predictions } from "./results";
import { WithRuns } from "./WithRuns";

export function AskPage() {
  const [question, change] = useUrlState(DEFAULTS);
  return (
    <WithDataset wanted={question.dataset}>
      {(dataset) => (
        <Ask
          key={dataset.id}
          dataset={dataset}
          question={question}
          change={(changes) => change({ dataset: String(dataset.id), ...changes })}
        />
      )}
    </WithDataset>
  );
}

function Ask({ dataset, question, change }: AskProps) {
  return (
    <Page
      title="Predict"
      about="Give two parts of a fact, and a trained model ranks the third"
      actions={
        <DatasetSelect
          dataset={dataset}
          w={240}
          onChange={(id) => change({ ...DEFAULTS, dataset: id })}
        />
      }
    >
      <WithRuns dataset={dataset.id}>
        {(items) => (
          <>
            <QuestionForm dataset={dataset} question={question} change={change} runs={items} />
            <Grid>
              <Grid.Col span={{ base: 12, md: 8 }}>
                <Predictions dataset={dataset} question={question} change={change} />
              </Grid.Col>
              <Grid.Col span={{ base: 12, md: 4 }}>
                <Nearest dataset={dataset} question={question} change={change} />
              </Grid.Col>
            </Grid>
          </>
        )}
      </WithRuns>
    </Page>
  );
}
