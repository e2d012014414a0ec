import { Table } from "@mantine/core";
import { Link } from "react-router";
import type { Schemas } from "../api/client";
import { seriesColor } from "../charts/palette";
import { count, percent, plural } from "../format";
import { Aside } from "../ui/text";
import { useAddress } from "./links";
import "./neighbourhood.css";

type Page = Schemas["Entity"];

interface Leaf {
  text: string;
  entity?: string;
  predicted?: boolean;
}

interface Limb {
  relation: string;
  label: string;
  leaves: Leaf[];
}

const [WIDTH, ROW, GAP] = [1100, 19, 10];
// Distances from the centre: its own edge, a relation's two ends, and the neighbours.
const [CENTRE, NEAR, FAR, LEAVES] = [80, 150, 290, 335];
const [MOST_RELATIONS, ROWS_PER_SIDE, LIKELY] = [7, 21, 0.1];

const cut = (text: string, most: number) =>
  [...text].length > most ? `${[...text].slice(0, most - 1).join("")}…` : text;

/** However many facts there are, a side has a few relations, and each of those a few rows. */
function limbs(page: Page, inverse: boolean): Limb[] {
  const groups = page.facts.filter((group) => group.inverse === inverse).slice(0, MOST_RELATIONS);
  const rows = Math.min(8, Math.floor(ROWS_PER_SIDE / groups.length));
  const found = groups.map(({ relation, label, total, neighbours }) => {
    const shown = neighbours.slice(0, total > rows ? rows - 1 : rows);
    const leaves: Leaf[] = shown.map(({ entity, label }) => ({ entity, text: label }));
    if (total > shown.length) leaves.push({ text: `and ${count(total - shown.length)} more` });
    return { relation, label, leaves };
  });
  for (const fact of page.missing.slice(0, 5)) {
    if ((fact.confidence ?? 0) < LIKELY || (fact.tail === page.entity) !== inverse) continue;
    const [entity, label] = inverse ? [fact.head, fact.head_label] : [fact.tail, fact.tail_label];
    const text = `${cut(label, 24)} (${percent(fact.confidence ?? 0)})`;
    const leaf = { entity, text, predicted: true };
    const limb = found.find(({ relation }) => relation === fact.relation);
    if (limb) limb.leaves.push(leaf);
    else found.push({ relation: fact.relation, label: fact.relation_label, leaves: [leaf] });
  }
  return found;
}

const heightOf = (side: Limb[]) =>
  side.reduce((sum, { leaves }) => sum + leaves.length * ROW + GAP, 0);

function curve(x1: number, y1: number, x2: number, y2: number) {
  const middle = (x1 + x2) / 2;
  return `M${x1},${y1} C${middle},${y1} ${middle},${y2} ${x2},${y2}`;
}

/** Facts read from left to right: heads, their relations, the entity, its relations, tails. */
export function Neighbourhood({ page }: { page: Page }) {
  const address = useAddress();
  const relations = [...new Set([...page.facts, ...page.missing].map((fact) => fact.relation))];
  const sides = [true, false].map((inverse) => limbs(page, inverse));
  const height = Math.max(60, ...sides.map(heightOf)) + 16;
  const left = page.facts.filter(
    ({ relation, inverse }) => !sides[inverse ? 0 : 1]?.some((limb) => limb.relation === relation),
  ).length;

  function draw(limb: Limb, sign: number, top: number) {
    const y = top + ((limb.leaves.length - 1) * ROW) / 2;
    const tip = sign < 0 ? -NEAR : FAR;
    return (
      <g key={`${sign} ${limb.relation}`} color={seriesColor(relations.indexOf(limb.relation))}>
        <path d={`${curve(sign * CENTRE, 0, sign * NEAR, y)} H${sign * FAR}`} />
        <polygon points={`${tip},${y} ${tip - 7},${y - 4} ${tip - 7},${y + 4}`} />
        <text className="relation" x={(sign * (NEAR + FAR)) / 2} y={y - 9} textAnchor="middle">
          <title>{limb.label}</title>
          {cut(limb.label.split("/").at(-1) || limb.label, 24)}
        </text>
        {limb.leaves.map(({ text, entity, predicted }, row) => {
          const at = top + row * ROW;
          const name = (
            <text x={sign * (LEAVES + 6)} y={at} textAnchor={sign < 0 ? "end" : "start"}>
              <title>{text}</title>
              {cut(text, 32)}
            </text>
          );
          return (
            <g key={entity ?? ""} className={predicted ? "predicted" : undefined}>
              <path d={curve(sign * FAR, y, sign * LEAVES, at)} />
              {entity ? <Link to={address("/ask/entity", { entity })}>{name}</Link> : name}
            </g>
          );
        })}
      </g>
    );
  }

  return (
    <>
      <Table.ScrollContainer minWidth={860} type="native" tabIndex={0}>
        <svg
          className="neighbourhood"
          aria-label={`Neighbourhood of ${page.label}`}
          viewBox={`${-WIDTH / 2} ${-height / 2} ${WIDTH} ${height}`}
        >
          {sides.flatMap((side, index) =>
            side.map((limb, place) => {
              const top = heightOf(side.slice(0, place)) - (heightOf(side) - ROW - GAP) / 2;
              return draw(limb, index ? 1 : -1, top);
            }),
          )}
          <rect x={-CENTRE} y={-16} width={2 * CENTRE} height={32} rx={16} />
          <text className="centre" textAnchor="middle">
            {cut(page.label, 20)}
          </text>
        </svg>
      </Table.ScrollContainer>
      <Aside>
        Facts read from left to right. Dashed ones are predicted.
        {left > 0 && ` The list below has ${plural(left, "more relation")}.`}
      </Aside>
    </>
  );
}
