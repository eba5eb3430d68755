// The back end of `damzero serve`. An exported site has another file of this name.

/** Other tabs may have the server's searches taken for a few seconds. */
const BUSY_RETRIES = 20;

/** A failure that is not the request's fault, so the same request may succeed later. */
export class Outage extends Error {}

/**
 * @param {string} path
 * @param {Blob | object} [body]
 * @returns {Promise<any>}
 */
export async function call(path, body, retries = BUSY_RETRIES) {
  const options = body && { method: "POST", body: body instanceof Blob ? body : JSON.stringify(body) };
  const noAnswer = () => {
    throw new Outage("damzero does not answer. Is `damzero serve` still running?");
  };
  const response = await fetch(`/api/${path}`, options).catch(noAnswer);
  if (response.status === 503 && retries > 0) {
    await new Promise((resolve) => setTimeout(resolve, 500));
    return call(path, body, retries - 1);
  }
  const answer = await response.json().catch(noAnswer);
  if (!response.ok) throw response.status >= 500 ? new Outage(answer.error) : new Error(answer.error);
  return answer;
}
