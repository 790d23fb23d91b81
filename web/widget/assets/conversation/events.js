// Server-sent events. EventSource can send neither a body nor a token, so they are read here.

/**
 * @param {Response} response
 * @param {() => void} onBytes Called for keep-alive comments too.
 * @returns {AsyncGenerator<{ name: string, data: string }>}
 */
export async function* eventsOf(response, onBytes) {
  const reader = response.body?.pipeThrough(new TextDecoderStream()).getReader();
  let unfinished = "";
  for (let chunk = await reader?.read(); chunk && !chunk.done; chunk = await reader?.read()) {
    onBytes();
    const blocks = (unfinished + chunk.value).split("\n\n");
    unfinished = blocks.pop() ?? "";
    for (const block of blocks) {
      const [, name, data] = block.match(/^event: (\w+)\ndata: (.*)$/s) ?? [];
      if (name) yield { name, data };
    }
  }
}
