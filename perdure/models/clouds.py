"""Claude on Amazon Bedrock and Google Vertex AI. The SDK's clients find the credentials, and sign."""

import os
from typing import Any
from urllib.parse import quote

import anthropic
import httpx2
from anthropic._constants import ANTHROPIC_API_VERSION

from perdure.models.abilities import Abilities
from perdure.models.base import ModelError
from perdure.models.claude import AnthropicEndpoint, Claude
from perdure.models.credentials import NO_KEY, Credentials
from perdure.models.remote import GARBLED
from perdure.models.stream import Stream
from perdure.models.troubles import Remedies, quoted


class CloudEndpoint(AnthropicEndpoint):
    @property
    def remedies(self) -> Remedies:
        assert self.spec
        key = f"Give the worker valid credentials for {self.spec.api.title()}, restart it, and resume the job."
        return Remedies(key, f"endpoints.{self.name}")

    def connect(self, pair: Credentials, **common: Any) -> Any:
        assert self.spec
        spec, key = self.spec, None if pair.key == NO_KEY else pair.key
        common |= {"base_url": spec.url and self.address(pair), "open_telemetry": False}
        try:
            if spec.api == "bedrock":
                return anthropic.AsyncAnthropicBedrockMantle(api_key=key, aws_region=spec.region, **common)
            region = spec.region or os.environ.get("CLOUD_ML_REGION") or "global"
            project = spec.project or anthropic.NOT_GIVEN
            return anthropic.AsyncAnthropicVertex(access_token=key, region=region, project_id=project, **common)
        except Exception as error:
            raise unprepared(self, error) from None


class CloudClaude(Claude):
    async def describe(self, pair: Credentials) -> Abilities:
        return self.guess()  # Neither cloud has the Models API.

    async def receive(self, client: Any, body: bytes, stream: Stream) -> None:
        try:
            await super().receive(client, body, stream)
        except Exception as error:
            # Each cloud's library has errors of its own for credentials that are missing or stale.
            if type(error).__module__.startswith(("botocore", "google")) or not _is_explained(error):
                raise unprepared(self.endpoint, error) from None
            raise


class VertexClaude(CloudClaude):
    """The model is named in the path. The SDK would move it there too, from a deep copy of the conversation."""

    def naming(self) -> dict[str, Any]:
        return {"anthropic_version": ANTHROPIC_API_VERSION}

    def path(self, client: Any) -> str:
        if not client.project_id:
            where = f"ANTHROPIC_VERTEX_PROJECT_ID or endpoints.{self.endpoint.name}.project"
            raise ModelError("rejected", f"Vertex needs a project. Set {where}, restart, and resume the job.")
        project, region, model = (quote(part, safe="@:") for part in (client.project_id, client.region, self.name))
        return f"/projects/{project}/locations/{region}/publishers/anthropic/models/{model}:streamRawPredict"


def _is_explained(error: Exception) -> bool:
    known = (ModelError, anthropic.APIStatusError, anthropic.APIConnectionError, httpx2.HTTPError, *GARBLED)
    return isinstance(error, known)


def unprepared(endpoint: Any, error: Exception) -> ModelError:
    cloud = endpoint.spec.api
    if isinstance(error, ImportError) or isinstance(error.__cause__, ImportError):
        return ModelError("rejected", f"{cloud.title()} needs its extra: install `perdure[{cloud}]`, and restart.")
    cause = quoted(str(error), "").rstrip(".")
    return ModelError("credentials", f"{cloud.title()} cannot be signed in to: {cause}. {endpoint.remedies.key}")
