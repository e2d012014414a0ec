import { alpha, type CSSVariablesResolver, createTheme } from "@mantine/core";
import { filter } from "./ui/matching";

export const theme = createTheme({
  primaryColor: "indigo",
  primaryShade: 7,
  defaultRadius: "md",
  cursorType: "pointer",
  respectReducedMotion: true,
  fontFamily: "'Inter Variable', system-ui, sans-serif",
  headings: {
    fontWeight: "600",
    sizes: { h1: { fontSize: "1.45rem" }, h2: { fontSize: "0.95rem" } },
  },
  colors: {
    dark: [
      "#dfe2e8",
      "#bcc1cc",
      "#959cab",
      "#6b7280",
      "#333845",
      "#2a2e39",
      "#22252e",
      "#191b22",
      "#121318",
      "#0c0d11",
    ],
  },
  components: {
    Badge: {
      defaultProps: { variant: "light", radius: "sm", tt: "none", fw: 600, miw: "max-content" },
    },
    Anchor: { defaultProps: { inherit: true } },
    Tooltip: {
      defaultProps: {
        multiline: true,
        maw: 320,
        events: { hover: true, focus: true, touch: true },
      },
    },
    Table: { defaultProps: { highlightOnHover: true, verticalSpacing: 7 } },
    Select: { defaultProps: { checkIconPosition: "right", allowDeselect: false, filter } },
    TagsInput: { defaultProps: { filter } },
    Notification: { defaultProps: { closeButtonProps: { "aria-label": "Dismiss" } } },
    Modal: {
      defaultProps: { closeButtonProps: { "aria-label": "Close" } },
      classNames: { title: "name" },
    },
    // Descriptions differ in length; under their inputs they leave a row of inputs level.
    InputWrapper: {
      defaultProps: { inputWrapperOrder: ["label", "input", "error", "description"] },
    },
    Popover: { defaultProps: { shadow: "md" } },
  },
});

/** In the dark, Mantine fills badges and alerts with colours that outshout the figures. */
const quietTints = Object.fromEntries(
  ["indigo", "blue", "teal", "red", "orange", "yellow", "gray"].flatMap((color) => [
    [`--mantine-color-${color}-light`, alpha(`var(--mantine-color-${color}-5)`, 0.16)],
    [`--mantine-color-${color}-light-hover`, alpha(`var(--mantine-color-${color}-5)`, 0.24)],
    [`--mantine-color-${color}-light-color`, `var(--mantine-color-${color}-3)`],
  ]),
);

export const cssVariables: CSSVariablesResolver = () => ({
  variables: {},
  light: {
    "--page": "#f6f7f9",
    // Mantine's own greys fall short of WCAG AA on white, and placeholders here carry values.
    "--mantine-color-dimmed": "#646c7a",
    "--mantine-color-placeholder": "#6f7785",
    "--mantine-color-error": "var(--mantine-color-red-9)",
    "--mantine-color-anchor": "var(--mantine-color-indigo-8)",
    "--mantine-color-indigo-light-color": "#2b3fa0",
    "--mantine-color-yellow-light-color": "#8a5a00",
    "--mantine-color-orange-light-color": "#a83a08",
    "--mantine-color-teal-light-color": "#066649",
  },
  dark: {
    "--page": "var(--mantine-color-dark-9)",
    "--mantine-color-placeholder": "#8b92a1",
    "--mantine-color-error": "var(--mantine-color-red-4)",
    "--mantine-color-anchor": "var(--mantine-color-indigo-3)",
    ...quietTints,
  },
});
