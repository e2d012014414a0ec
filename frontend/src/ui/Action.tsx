import { Button } from "@mantine/core";
import type { LucideIcon } from "lucide-react";
import { Link } from "react-router";
import { singleClick } from "./singleClick";

interface Props {
  icon: LucideIcon;
  children: string;
  to?: string;
  onClick?: () => void;
  loading?: boolean;
  /** The usual next step from this page. */
  primary?: boolean;
}

/** A button in a page's heading: a link with `to`, else a command. */
export function Action({ icon: Icon, to, onClick, primary, ...props }: Props) {
  const shared = {
    size: "xs",
    variant: primary ? "filled" : "default",
    leftSection: <Icon size={14} />,
    ...props,
  };
  return to ? (
    <Button component={Link} to={to} {...shared} />
  ) : (
    <Button {...shared} onClick={singleClick(onClick)} />
  );
}
