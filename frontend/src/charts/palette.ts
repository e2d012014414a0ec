/** Mid-tones that read on both the light and the dark background. */
export const PALETTE = [
  "#4c6ef5",
  "#f76707",
  "#12b886",
  "#e64980",
  "#15aabf",
  "#ae3ec9",
  "#f0a500",
  "#74b816",
  "#a9714b",
  "#868e96",
  "#e03131",
  "#9775fa",
];

export const seriesColor = (index: number) => PALETTE.at(index % PALETTE.length) as string;
