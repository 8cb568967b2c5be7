"""A model server that asks for a script's shell commands, one a turn, in three vendors' formats."""

import contextlib
import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from networks import THERE, inside

LAST_WORDS = "That is all."


def find(tree, test):
    """Every object in a JSON document that passes the test."""
    if isinstance(tree, dict) and test(tree):
        yield tree
    for branch in tree.values() if isinstance(tree, dict) else tree if type(tree) is list else ():
        yield from find(branch, test)


def texts(tree):
    if isinstance(tree, (dict, list)):
        return "\n".join(map(texts, tree.values() if isinstance(tree, dict) else tree))
    return str(tree)


def is_result(part):
    return part.get("type") in ("tool_result", "function_call_output") or "functionResponse" in part


def is_shell(tool):
    return tool.get("name") in ("Bash", "bash", "exec_command", "run_shell_command")


def messages(turn, tool, command):
    if command:
        block = {"type": "tool_use", "id": f"toolu_{turn}", "name": tool, "input": {}}
        delta = {"type": "input_json_delta",
                 "partial_json": json.dumps({"command": command, "description": "A step"})}
    else:
        block, delta = {"type": "text", "text": ""}, {"type": "text_delta", "text": LAST_WORDS}
    usage = {"input_tokens": 1, "output_tokens": 1}
    return [
        {"type": "message_start", "message": {"id": f"msg_{turn}", "type": "message", "content": [],
                                              "role": "assistant", "model": "mock",
                                              "usage": usage}},
        {"type": "content_block_start", "index": 0, "content_block": block},
        {"type": "content_block_delta", "index": 0, "delta": delta},
        {"type": "content_block_stop", "index": 0},
        {"type": "message_delta", "delta": {"stop_reason": "tool_use" if command else "end_turn"},
         "usage": usage},
        {"type": "message_stop"},
    ]


def responses(turn, tool, command):
    if command:
        item = {"type": "function_call", "call_id": f"call_{turn}", "name": tool,
                "arguments": json.dumps({"cmd": command, "login": False, "yield_time_ms": 30000})}
    else:
        item = {"type": "message", "role": "assistant", "id": f"msg_{turn}",
                "content": [{"type": "output_text", "text": LAST_WORDS}]}
    return [{"type": "response.created", "response": {"id": f"resp_{turn}"}},
            {"type": "response.output_item.done", "item": item},
            {"type": "response.completed", "response": {"id": f"resp_{turn}"}}]


def generate_content(_, tool, command):
    call = {"functionCall": {"name": tool, "args": {"command": command}}}
    content = {"role": "model", "parts": [call if command else {"text": LAST_WORDS}]}
    return [{"candidates": [{"content": content, "finishReason": "STOP"}]}]


FORMATS = {"messages": messages, "responses": responses, "streamGenerateContent": generate_content}


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        answer = FORMATS.get(self.path.split("?")[0].replace(":", "/").split("/")[-1])
        if not answer:
            return self.send_error(404)
        # A request without a shell is a side matter, such as a title for the conversation.
        tool = next(find(request.get("tools"), is_shell), {}).get("name")
        turn = len(list(find(request, is_result)))
        if tool:
            self.server.heard[turn] = texts(request)
        script = self.server.script
        self.send_response(200)
        self.send_header("Content-Type", "text/event-stream")
        self.end_headers()
        for event in answer(turn, tool, script[turn] if tool and turn < len(script) else None):
            name = f"event: {event['type']}\n" if "type" in event else ""
            self.wfile.write(f"{name}data: {json.dumps(event)}\n\n".encode())


@contextlib.contextmanager
def mock_model(namespace, script):
    """Serves THERE:80. Gives the text of each request, by how many commands had been run."""
    with inside(namespace):
        server = ThreadingHTTPServer((THERE, 80), Handler)
    server.script, server.heard = script, {}
    threading.Thread(target=server.serve_forever, daemon=True).start()
    with server:
        try:
            yield server.heard
        finally:
            server.shutdown()
