// Why a request failed.

export class Problem extends Error {
  /**
   * @param {string} code The API's, or one of `unreachable`, `signed_out` and `no_session`.
   * @param {string} detail For developers. Users read a sentence that is chosen by `code`.
   * @param {number} [waitSeconds]
   */
  constructor(code, detail, waitSeconds = 0) {
    super(detail);
    this.code = code;
    this.waitSeconds = waitSeconds;
  }

  /** Whether the same request may well succeed in a moment. */
  get isPassing() {
    return this.code === "unreachable" || this.code === "unavailable";
  }

  /** @param {unknown} error What a request threw. */
  static from(error) {
    return error instanceof Problem ? error : new Problem("unreachable", String(error));
  }

  /** @param {Response} response A refusal. A proxy's may not be a problem document. */
  static async of(response) {
    const { status, headers } = response;
    const { code, detail } = (await response.json().catch(() => null)) ?? {};
    const byStatus = { 413: "too_large", 429: "rate_limited" }[status] ?? (status < 500 ? "refused" : "unavailable");
    return new Problem(code ?? byStatus, detail ?? `HTTP ${status}`, Number(headers.get("retry-after")) || 0);
  }
}
