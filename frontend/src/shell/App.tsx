import { Compass } from "lucide-react";
import { useEffect } from "react";
import { ErrorBoundary } from "react-error-boundary";
import { Route, Routes, useLocation } from "react-router";
import { useSignInRequired } from "../api/session";
import { AskPage } from "../ask/AskPage";
import { ComparePage } from "../compare/ComparePage";
import { DatasetPage } from "../datasets/DatasetPage";
import { DatasetsPage } from "../datasets/DatasetsPage";
import { DiscoverPage } from "../discover/DiscoverPage";
import { EntityPage } from "../entity/EntityPage";
import { ExplainPage } from "../evidence/ExplainPage";
import { NewRunPage } from "../launch/NewRunPage";
import { LeaderboardPage } from "../leaderboard/LeaderboardPage";
import { QueryPage } from "../query/QueryPage";
import { RunPage } from "../runs/RunPage";
import { RunsPage } from "../runs/RunsPage";
import { NewSweepPage } from "../sweeps/NewSweepPage";
import { SweepPage } from "../sweeps/SweepPage";
import { SweepsPage } from "../sweeps/SweepsPage";
import { ActivityPage } from "../team/ActivityPage";
import { ChampionPage } from "../team/ChampionPage";
import { StoragePage } from "../team/StoragePage";
import { Empty } from "../ui/states";
import { Crash } from "./Crash";
import { Shell } from "./Shell";
import { SignIn } from "./SignIn";

const notFound = (
  <Empty
    icon={Compass}
    title="There is no such page"
    next={{ to: "/", label: "Open the leaderboard" }}
  >
    Check the address for a slip.
  </Empty>
);

export function App() {
  const { pathname } = useLocation();
  // biome-ignore lint/correctness/useExhaustiveDependencies: each new page starts at its top.
  useEffect(() => void scrollTo(0, 0), [pathname]);
  if (useSignInRequired()) return <SignIn />;
  return (
    <Shell>
      <ErrorBoundary FallbackComponent={Crash} resetKeys={[pathname]}>
        <Routes>
          <Route index element={<LeaderboardPage />} />
          <Route path="runs" element={<RunsPage />} />
          <Route path="runs/:id" element={<RunPage />} />
          <Route path="sweeps" element={<SweepsPage />} />
          <Route path="sweeps/new" element={<NewSweepPage />} />
          <Route path="sweeps/:id" element={<SweepPage />} />
          <Route path="compare" element={<ComparePage />} />
          <Route path="new" element={<NewRunPage />} />
          <Route path="datasets" element={<DatasetsPage />} />
          <Route path="datasets/:id" element={<DatasetPage />} />
          <Route path="ask" element={<AskPage />} />
          <Route path="ask/query" element={<QueryPage />} />
          <Route path="ask/explain" element={<ExplainPage />} />
          <Route path="ask/entity" element={<EntityPage />} />
          <Route path="discover" element={<DiscoverPage />} />
          <Route path="datasets/:id/champion" element={<ChampionPage />} />
          <Route path="activity" element={<ActivityPage />} />
          <Route path="storage" element={<StoragePage />} />
          <Route path="*" element={notFound} />
        </Routes>
      </ErrorBoundary>
    </Shell>
  );
}
