import { type CSSVariablesResolver, createTheme } from "@mantine/core";

export const theme = createTheme({
  primaryColor: "indigo",
  primaryShade: { light: 7, dark: 6 },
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
    Badge: { defaultProps: { variant: "light", radius: "sm", tt: "none", fw: 600 } },
    Anchor: { defaultProps: { inherit: true } },
    Tooltip: {
      defaultProps: {
        multiline: true,
        maw: 320,
        events: { hover: true, focus: true, touch: true },
      },
    },
    Table: { defaultProps: { highlightOnHover: true, verticalSpacing: 7 } },
    Select: { defaultProps: { checkIconPosition: "right" } },
  },
});

export const cssVariables: CSSVariablesResolver = () => ({
  variables: {},
  // Mantine's own dimmed grey falls short of WCAG AA on white.
  light: { "--page": "#f6f7f9", "--mantine-color-dimmed": "#646c7a" },
  dark: { "--page": "var(--mantine-color-dark-8)" },
});
