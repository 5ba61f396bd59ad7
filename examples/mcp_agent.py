"""A review agent for `eval --command`: a model and a loop, with its tools from MCP.

    code-review-env eval projects --command "python examples/mcp_agent.py" --out run.jsonl

It asks MODEL_NAME at API_BASE_URL, with the key HF_TOKEN.
"""

import asyncio
import json
import os
from pathlib import Path

from mcp import ClientSession
from mcp.client.streamable_http import streamable_http_client
from openai import BadRequestError, OpenAI

MOST_TURNS = 40


async def review(session: ClientSession, model: OpenAI) -> None:
    tools = [
        {
            "type": "function",
            "function": {"name": t.name, "description": t.description, "parameters": t.inputSchema},
        }
        for t in (await session.list_tools()).tools
    ]
    prompt = Path(os.environ["PROMPT_FILE"]).read_text(encoding="utf-8")
    messages = [{"role": "user", "content": prompt}]
    for _ in range(MOST_TURNS):
        try:
            reply = model.chat.completions.create(
                model=os.environ["MODEL_NAME"], messages=messages, tools=tools
            )
        except BadRequestError as error:
            if len(messages) > 1 and "context" in error.response.text:
                return  # a full window is the model's failure, and a crash would go unscored
            raise
        messages.append(said := reply.choices[0].message)
        for call in said.tool_calls or ():
            try:
                arguments = json.loads(call.function.arguments or "{}")
                text = (await session.call_tool(call.function.name, arguments)).content[0].text
            except ValueError as error:
                text = f"Error: the arguments must be one JSON object. {error}"
            if text.endswith("Call no more tools."):
                return
            messages.append({"role": "tool", "tool_call_id": call.id, "content": text})
        if not said.tool_calls:
            return


async def main() -> None:
    model = OpenAI(base_url=os.environ["API_BASE_URL"], api_key=os.environ.get("HF_TOKEN", "none"))
    async with (
        streamable_http_client(os.environ["MCP_URL"]) as (reading, writing, _),
        ClientSession(reading, writing) as session,
    ):
        await session.initialize()
        await review(session, model)


if __name__ == "__main__":
    asyncio.run(main())
