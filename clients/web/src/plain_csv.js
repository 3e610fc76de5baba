// Puts brackets around the lines of a plain CSV file, so that the server reads it as JSON. Every form that needs a
// real CSV reader, or a choice of columns or of decimal mark, is left to the command line.

const AXES = /^("?[xyzw]"?(\s*,\s*|$)){2,}$/i;
const NUMBERS = /^[-+.,\de\s]+$/i;
const PANDAS_HEADER = /^0,1(,2(,3[,\d]*)?)?$/;
const FEWEST_NUMBERED_ROWS = 3;

export const SHEET_ADVICE =
  "This page reads CSV that has only numbers and commas, with or without an x,y,z header. " +
  "`gridlens norm FILE` reads the other forms. Save a workbook as CSV first.";
const COUNTING_ADVICE =
  "The first row or column counts up, as a table's header or index does. " +
  "Remove it, put an x,y,z header above it if it is data, or use `gridlens norm FILE`.";

/** @param {File} file */
export const isSheet = (file) => /\.(csv|tsv|xlsx?|ods)$/i.test(file.name);

/** Whether the first column counts the rows from 0 or 1, as a saved index does. @param {string[]} lines */
function isNumbered(lines) {
  const first = lines[0].startsWith("0") ? 0 : 1;
  return lines.length >= FEWEST_NUMBERED_ROWS && lines.every((line, row) => line.startsWith(`${first + row},`));
}

/** @param {File} file */
export async function bracketed(file) {
  const lines = (await file.text()).trim().split(/\s*[\r\n]\s*/);
  const header = AXES.test(lines[0]) ? lines.shift() : undefined;
  if (!lines.length || !lines.every((line) => NUMBERS.test(line))) throw new Error(SHEET_ADVICE);
  if (header && header.split(",").length !== lines[0].split(",").length) throw new Error(SHEET_ADVICE);
  if (!header && (PANDAS_HEADER.test(lines[0]) || isNumbered(lines))) throw new Error(COUNTING_ADVICE);
  return new File([`[[${lines.join("],[")}]]`], "vectors.json");
}
