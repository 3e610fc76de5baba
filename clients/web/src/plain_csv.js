// Puts brackets around the lines of a plain CSV file, so that the server reads it as JSON. Every form that needs a
// real CSV reader, or a choice of columns or of decimal mark, is left to the command line.

const AXES = /^("?[xyzw]"?(\s*,\s*|$)){2,}$/i;
const NUMBERS = /^[-+.,\de\s]+$/i;
const PANDAS_HEADER = /^0,1(,2(,3[,\d]*)?)?$/;

export const SHEET_ADVICE =
  "This page reads CSV that has only numbers and commas, with or without an x,y,z header. " +
  "`gridlens norm FILE` reads the other forms. Save a workbook as CSV first.";

/** @param {File} file */
export const isSheet = (file) => /\.(csv|tsv|xlsx?|ods)$/i.test(file.name);

/** @param {File} file */
export async function bracketed(file) {
  const lines = (await file.text()).trim().split(/\s*[\r\n]\s*/);
  const header = AXES.test(lines[0]) ? lines.shift() : undefined;
  const isPlain = lines.length > 0 && lines.every((line) => NUMBERS.test(line));
  const isInDoubt = header
    ? header.split(",").length !== lines[0]?.split(",").length
    : PANDAS_HEADER.test(lines[0]);
  if (!isPlain || isInDoubt) throw new Error(SHEET_ADVICE);
  return new File([`[[${lines.join("],[")}]]`], "vectors.json");
}
