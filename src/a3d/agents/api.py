"""One request to the Messages API, and what each fault becomes."""

import os
import re
from typing import Any

from pydantic import BaseModel, ValidationError

from a3d.agents.settings import KEY_VARIABLE, LlmSettings
from a3d.errors import A3dError

Json = dict[str, Any]


class Stopped(A3dError):
    """The agents cannot go on. No agent is told of it; it ends the stage."""


class OutOfRoom(Stopped):
    """One task has used up what it may have, though others could go on."""


class ContextFull(OutOfRoom):
    """The request is longer than the model can take."""


class Usage(BaseModel):
    """The tokens of one exchange, as the API counts them."""

    input_tokens: int
    output_tokens: int
    cache_creation_input_tokens: int = 0
    cache_read_input_tokens: int = 0


class Reply(BaseModel):
    """What we keep of a message."""

    content: list[Json]
    stop_reason: str
    usage: Usage


def without_key(text: str) -> str:
    """A text that is safe to store."""
    key = os.environ.get(KEY_VARIABLE, "").strip()
    return text.replace(key, "[key]") if len(key) >= 12 else text


def send(request: Json, settings: LlmSettings) -> Reply:
    """The SDK waits and tries again after a rate limit, an overload or a lost connection."""
    if not (key := os.environ.get(KEY_VARIABLE, "").strip()):
        raise Stopped(f"an agent needs the model, but {KEY_VARIABLE} is not set. Set it, or use llm.mode=off.")
    import anthropic  # It takes seconds, which a stage that needs no model should not pay.

    client = anthropic.Anthropic(
        api_key=key, base_url=settings.base_url, max_retries=settings.retries, timeout=settings.timeout
    )
    try:
        with client:
            message = client.messages.create(**request)
        return Reply.model_validate_json(without_key(message.model_dump_json(exclude_none=True, warnings=False)))
    except (anthropic.AuthenticationError, anthropic.PermissionDeniedError) as error:
        raise Stopped(f"the API rejected the key in {KEY_VARIABLE} (status {error.status_code})") from None
    except anthropic.APIStatusError as error:
        status, detail = error.status_code, without_key(error.message)[:300]
        if status == 413 or (status == 400 and re.search("too long|context (window|limit|length|size)", detail)):
            raise ContextFull(f"the request does not fit in the context of {settings.model}") from None
        if status == 429 or status >= 500:
            state = {429: "rate-limited", 529: "overloaded"}.get(status, "failing")
            advice = "Run again later; finished exchanges are kept."
            raise Stopped(
                f"the API was still {state} (status {status}) after {settings.retries} retries. {advice}"
            ) from None
        raise Stopped(f"the API refused a request for {settings.model}: {detail}") from None
    except anthropic.APIConnectionError as error:
        raise Stopped(f"no reply from the API at {client.base_url.host}: {error.message}") from None
    except (anthropic.AnthropicError, ValidationError, AttributeError, ValueError):
        raise Stopped(f"what {client.base_url.host} sent is not a message of the Messages API") from None
