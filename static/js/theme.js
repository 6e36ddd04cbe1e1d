// The stylesheet's colours, for what scripts draw.

const style = getComputedStyle(document.documentElement);

export const themeColour = (name) => style.getPropertyValue(`--${name}`).trim();
export const labelColour = (label) => themeColour(`label-${label}`) || themeColour("label-other");
export const rem = () => parseFloat(style.fontSize);
export const fontFamily = style.fontFamily;
export const INK = "#10141b"; // text on a label's colour

export function onThemeChange(redraw) {
  matchMedia("(prefers-color-scheme: dark)").addEventListener("change", redraw);
}
