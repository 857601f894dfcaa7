"""The official Python SDK as a client. Each line of input is a tool and its arguments; each line of output, a result."""

import asyncio
import json
import sys

from mcp import ClientSession, StdioServerParameters
from mcp.client.stdio import stdio_client


async def main():
    server = StdioServerParameters(command=sys.argv[1], args=sys.argv[2:])
    async with stdio_client(server) as streams, ClientSession(*streams) as session:
        await session.initialize()
        print(json.dumps(sorted(tool.name for tool in (await session.list_tools()).tools)), flush=True)
        while line := await asyncio.to_thread(sys.stdin.readline):
            result = await session.call_tool(*json.loads(line))
            text = result.content[0].text
            if images := [[part.mime_type, part.data] for part in result.content if part.type == "image"]:
                text = json.dumps({**json.loads(text), "images": images})
            print(json.dumps({"error": text}) if result.is_error else text, flush=True)


asyncio.run(main())
