/** Labels in one line, with commas between them. As in CSV, one that holds a comma or a quote stands in quotes. */
export const labelsText = (labels: string[]) =>
  labels.map((label) => (/[,"]|^\s|\s$/.test(label) ? `"${label.replaceAll('"', '""')}"` : label)).join(', ')

export function readLabels(text: string) {
  const found = [...text.matchAll(/\s*"((?:[^"]|"")*)"\s*(?=,|$)|[^,]+/g)]
  return [...new Set(found.map(([plain, quoted]) => quoted?.replaceAll('""', '"') ?? plain.trim()))].filter(Boolean)
}
