"""A model on loopback that speaks enough of Anthropic's, OpenAI's and Google's streaming APIs for every agent.

It answers a prompt `say WORD` with `heard WORD`, and `create NAME` by having the agent write that file.
"""

import json
import re
import threading
import uuid
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

FRESH, CACHED, OUTPUT = 700, 300, 20
TITLE = "Generated title"


class MockModel(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.conversations = []
        """For each answer, the word of every prompt that the agent sent along."""
        self.requests = []
        self.next_call = lambda sent: None
        """Given the conversation, the name and arguments of one of ccr's MCP tools to call; or None to answer."""
        threading.Thread(target=self.serve_forever, daemon=True).start()


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.requests.append(json.dumps(request))
        path = self.path.partition("?")[0]
        if path == "/v1/chat/completions":
            self._chat(request)
            return
        if path.startswith("/v1beta/models/"):
            self._gemini(request, path.rpartition(":")[2])
            return
        respond = {"/v1/messages": _anthropic, "/v1/responses": _openai}.get(path)
        if respond is None:
            self.send_error(404)
            return
        sent = json.dumps(request.get("messages") or request["input"])
        prompts = re.findall(r"\b(say|create) (zz\w+)", sent)
        text, file, call = json.dumps({"title": TITLE}), None, None
        wants_title = not request.get("tools") if respond is _anthropic else request.get("text", {}).get("format")
        if prompts and not wants_title:
            verb, word = prompts[-1]
            self.server.conversations.append(list(dict.fromkeys(word for _, word in prompts)))
            text, file = f"heard {word}", word if verb == "create" and f"call_{word}" not in sent else None
            call = self.server.next_call(sent)
        self.send_response(200)
        self.send_header("Content-Type", "text/event-stream")
        self.end_headers()
        for event in respond(request, text, file, call):
            self.wfile.write(f"event: {event['type']}\ndata: {json.dumps(event)}\n\n".encode())

    def _chat(self, request):
        """It only talks. A request without tools is taken to ask for a title."""
        words = list(dict.fromkeys(re.findall(r"\bsay (zz\w+)", json.dumps(request["messages"]))))
        text = TITLE
        if words and request.get("tools"):
            self.server.conversations.append(words)
            text = f"heard {words[-1]}"
        usage = {"prompt_tokens": FRESH + CACHED, "completion_tokens": OUTPUT, "total_tokens": FRESH + CACHED + OUTPUT}
        usage["prompt_tokens_details"] = {"cached_tokens": CACHED}
        head = {"id": f"chatcmpl-{uuid.uuid4().hex}", "created": 1, "model": request["model"]}
        message, ending = {"role": "assistant", "content": text}, {"index": 0, "finish_reason": "stop"}
        self.send_response(200)
        self.send_header("Content-Type", "text/event-stream" if request.get("stream") else "application/json")
        self.end_headers()
        if not request.get("stream"):
            whole = {"object": "chat.completion", "choices": [{**ending, "message": message}], "usage": usage}
            self.wfile.write(json.dumps(head | whole).encode())
            return
        chunks = [{"choices": [{"index": 0, "delta": message}]}, {"choices": [{**ending, "delta": {}}], "usage": usage}]
        for chunk in chunks:
            self.wfile.write(f"data: {json.dumps({**head, 'object': 'chat.completion.chunk', **chunk})}\n\n".encode())
        self.wfile.write(b"data: [DONE]\n\n")

    def _gemini(self, request, method):
        """A request that is not streamed is taken to ask for a title or a summary."""
        sent = json.dumps(request.get("contents"))
        prompts, part = re.findall(r"\b(say|create) (zz\w+)", sent), {"text": TITLE}
        if is_streamed := method == "streamGenerateContent":
            verb, word = prompts[-1]
            self.server.conversations.append(list(dict.fromkeys(word for _, word in prompts)))
            part = {"text": f"heard {word}"}
            if verb == "create" and f'"file_path": "{word}"' not in sent:
                part = {"functionCall": {"name": "write_file", "args": {"file_path": word, "content": "new line\n"}}}
        usage = {"promptTokenCount": FRESH + CACHED, "cachedContentTokenCount": CACHED, "candidatesTokenCount": OUTPUT}
        candidate = {"content": {"role": "model", "parts": [part]}, "finishReason": "STOP"}
        answer = {"totalTokens": 1} if method == "countTokens" else {"candidates": [candidate], "usageMetadata": usage}
        self.send_response(200)
        self.send_header("Content-Type", "text/event-stream" if is_streamed else "application/json")
        self.end_headers()
        self.wfile.write((f"data: {json.dumps(answer)}\n\n" if is_streamed else json.dumps(answer)).encode())

    def log_message(self, *_):
        pass


def _anthropic(request, text, file, call):
    usage = {"input_tokens": FRESH, "cache_read_input_tokens": CACHED, "output_tokens": 1}
    message = {"id": f"msg_{uuid.uuid4().hex}", "type": "message", "role": "assistant", "model": request["model"]}
    block, delta = {"type": "text", "text": ""}, {"type": "text_delta", "text": text}
    if file:
        block = {"type": "tool_use", "id": f"call_{file}", "name": "Write", "input": {}}
        delta = {"type": "input_json_delta", "partial_json": json.dumps({"file_path": file, "content": "new line\n"})}
    if call:
        block = {"type": "tool_use", "id": f"call_{call[0]}", "name": f"mcp__ccr__{call[0]}", "input": {}}
        delta = {"type": "input_json_delta", "partial_json": json.dumps(call[1])}
    ending = {"stop_reason": "tool_use" if file or call else "end_turn"}
    yield {"type": "message_start", "message": {**message, "content": [], "usage": usage}}
    yield {"type": "content_block_start", "index": 0, "content_block": block}
    yield {"type": "content_block_delta", "index": 0, "delta": delta}
    yield {"type": "content_block_stop", "index": 0}
    yield {"type": "message_delta", "delta": ending, "usage": {"output_tokens": OUTPUT}}
    yield {"type": "message_stop"}


def _openai(request, text, file, call):
    id = uuid.uuid4().hex
    item = {"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": text}]}
    if file:
        patch = f"*** Begin Patch\n*** Add File: {file}\n+new line\n*** End Patch\n"
        item = {"type": "custom_tool_call", "call_id": f"call_{file}", "name": "apply_patch", "input": patch}
        # Newer models get one tool, which runs a script that calls the others.
        if '"name": "exec"' in json.dumps(request):
            run = 'await tools.exec_command({cmd: "echo zzran"})'
            item |= {"name": "exec", "input": f"await tools.apply_patch({json.dumps(patch)}); {run}"}
    if call:
        script = f"text(await tools.mcp__ccr__{call[0]}({json.dumps(call[1])}))"
        item = {"type": "custom_tool_call", "call_id": f"call_{call[0]}", "name": "exec", "input": script}
    usage = {
        "input_tokens": FRESH + CACHED,
        "input_tokens_details": {"cached_tokens": CACHED},
        "output_tokens": OUTPUT,
        "total_tokens": FRESH + CACHED + OUTPUT,
    }
    yield {"type": "response.created", "response": {"id": f"resp_{id}"}}
    yield {"type": "response.output_item.done", "item": {"id": f"msg_{id}", **item}}
    yield {"type": "response.completed", "response": {"id": f"resp_{id}", "usage": usage}}
