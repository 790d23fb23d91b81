"""The smallest host: FORGIUM_PUBLIC_URL=… HOST_TOKEN=… PORT=… python host.py"""

import os
from typing import Annotated, Any

import uvicorn
from fastapi import Depends, FastAPI, HTTPException, Request
from fastapi.concurrency import run_in_threadpool
from verify import Refused, Verifier

PORT = int(os.environ["PORT"])

app = FastAPI()
verifier = Verifier(os.environ["FORGIUM_PUBLIC_URL"], f"http://127.0.0.1:{PORT}", os.environ["HOST_TOKEN"])


async def verified_claims(request: Request) -> dict[str, Any]:
    # `request.url` is percent-decoded, and the signature covers the URL as it was sent.
    path, query = request.scope["raw_path"].decode(), request.scope["query_string"].decode()
    target = f"{path}?{query}" if query else path
    try:
        return await run_in_threadpool(verifier.verify, request.method, target, request.headers, await request.body())
    except Refused:
        raise HTTPException(401, "not a call from Forgium") from None


@app.api_route("/{path:path}", methods=["GET", "POST"])
def greet(claims: Annotated[dict[str, Any], Depends(verified_claims)]) -> dict[str, str]:
    return {"greeting": f"Hola, {claims['subject_id']}"}


if __name__ == "__main__":
    uvicorn.run(app, host="127.0.0.1", port=PORT, access_log=False)
