import { ActionIcon, Badge, Group } from "@mantine/core";
import { Check, type LucideIcon, Undo2, X } from "lucide-react";
import { inWords } from "../facts/changes";
import { singleClick } from "../ui/singleClick";
import type { Decision, Proposal, Reviewing } from "./reviewing";

interface IconProps {
  icon: LucideIcon;
  does: string;
  fact: Proposal;
  disabled?: boolean;
  onClick: () => void;
}

export function FactButton({ icon: Icon, does, fact, disabled, onClick }: IconProps) {
  return (
    <ActionIcon
      size="sm"
      variant="subtle"
      display="flex"
      title={does}
      aria-label={`${does} ${inWords(fact)}`}
      disabled={disabled}
      onClick={singleClick(onClick)}
    >
      <Icon size={14} />
    </ActionIcon>
  );
}

interface Props {
  proposal: Proposal;
  decision?: Decision | null;
  reviewing: Reviewing;
}

export function ReviewButtons({ proposal, decision, reviewing }: Props) {
  const { decideWithNote, undo, isUndoing } = reviewing;
  return (
    <Group gap={4} wrap="nowrap">
      {decision ? (
        <>
          <Badge
            color={decision.verdict === "accepted" ? "teal" : "gray"}
            title={[decision.created_by, decision.note].filter(Boolean).join(": ")}
            miw="max-content"
          >
            {decision.verdict === "accepted" ? "Accepted" : "Rejected"}
          </Badge>
          <FactButton
            icon={Undo2}
            does="Undo the review of"
            fact={proposal}
            disabled={isUndoing}
            onClick={() => undo(decision)}
          />
        </>
      ) : (
        <>
          <FactButton
            icon={Check}
            does="Accept"
            fact={proposal}
            onClick={() => decideWithNote(proposal, "accepted")}
          />
          <FactButton
            icon={X}
            does="Reject"
            fact={proposal}
            onClick={() => decideWithNote(proposal, "rejected")}
          />
        </>
      )}
    </Group>
  );
}
