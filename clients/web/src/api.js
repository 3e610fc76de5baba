// Calls the server that the page came from.

const MOST_RETRIES = 2;
const LONGEST_WAIT_S = 10;

/** @typedef {{path: string, body?: Fields | File, type?: string}} Call */

export class Refusal extends Error {
  /** @param {Problem} problem */
  constructor(problem) {
    super(problem.detail);
    this.problem = problem;
  }
}

export const token = {
  get: () => sessionStorage.getItem("token") ?? "",
  /** @param {string} value */
  set: (value) => sessionStorage.setItem("token", value.trim()),
};

/** Leaves out the fields that were left blank. @param {Fields} fields */
const encode = (fields) =>
  JSON.stringify(
    Object.fromEntries(Object.entries(fields).filter(([, value]) => typeof value !== "string" || value.trim())),
  );

/** @param {Call} call @param {AbortSignal} [signal] @returns {Promise<Response>} */
export async function send(call, signal, retries = MOST_RETRIES) {
  const headers = new Headers({ "Content-Type": call.type ?? "application/json" });
  if (token.get()) headers.set("Authorization", `Bearer ${token.get()}`);
  const body = call.body instanceof File ? call.body : call.body && encode(call.body);
  const reply = await fetch(call.path, { method: body ? "POST" : "GET", headers, body, signal }).catch(() => {
    signal?.throwIfAborted();
    throw new Error("The server does not answer. Is gridlensd still running?");
  });
  if (reply.ok) return reply;
  const wait = Number(reply.headers.get("Retry-After") ?? Infinity);
  if (retries && wait <= LONGEST_WAIT_S) {
    await new Promise((resolve) => setTimeout(resolve, wait * 1000));
    return send(call, signal, retries - 1);
  }
  if (reply.status === 401) dispatchEvent(new Event("unauthorized"));
  const isProblem = reply.headers.get("Content-Type")?.startsWith("application/problem+json");
  throw isProblem ? new Refusal(await reply.json()) : new Error(`The server answered with status ${reply.status}.`);
}

/** @param {string} path @param {Fields} [body] @param {AbortSignal} [signal] */
export async function ask(path, body, signal) {
  const document = await (await send({ path, body }, signal)).json();
  signal?.throwIfAborted();
  return document;
}

/** @param {string} text */
const quoted = (text) => `'${text.replaceAll("'", "'\\''")}'`;

/** The same call for a POSIX shell. The token is left to the shell's environment. @param {Call} call */
export function asCurl({ path, body, type }) {
  const words = ["curl", quoted(new URL(path, location.href).href)];
  if (token.get()) words.push('-H "Authorization: Bearer $GRIDLENS_TOKEN"');
  if (type) words.push("-H", quoted(`Content-Type: ${type}`));
  if (body) words.push("--data-binary", quoted(body instanceof File ? `@./${body.name}` : encode(body)));
  return words.join(" ");
}
