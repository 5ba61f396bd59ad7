"""The episodes that are played over HTTP, and which one a request means."""

import time
from collections import defaultdict

from code_review_env.errors import Conflict, NotFound, quoted
from code_review_env.server.service import Service, Session


class EpisodeStore:
    def __init__(self, service: Service) -> None:
        self._service = service
        service.room_makers.append(self._make_room)
        self._by_id: dict[str, Session] = {}  # least recently used first
        # By address: those that no id or cookie has been used for.
        self._unclaimed: dict[str, set[str]] = defaultdict(set)

    def add(self, episode_id: str, session: Session, *, claimed: bool) -> None:
        """Replaces any episode with this id."""
        self.drop(episode_id)
        self._service.admit(session)
        self._by_id[episode_id] = session
        if not claimed:
            self._unclaimed[session.client].add(episode_id)

    def find(self, episode_id: str | None, address: str) -> Session:
        self.drop_expired()
        if episode_id is None:
            episode_id = self._only_unclaimed(address)
        elif episode_id not in self._by_id:
            raise NotFound(
                f"There is no episode {quoted(episode_id)}: it expired, or never began here. "
                "Call reset to start one."
            )
        else:
            self.claim(episode_id)
        session = self._by_id[episode_id] = self._by_id.pop(episode_id)
        session.last_used = time.monotonic()
        return session

    def claim(self, episode_id: str) -> None:
        if session := self._by_id.get(episode_id):
            self._unclaimed[session.client].discard(episode_id)
            if not self._unclaimed[session.client]:
                del self._unclaimed[session.client]

    def drop_expired(self) -> None:
        oldest_allowed = time.monotonic() - self._service.settings.idle_seconds
        expired = []
        for episode_id, session in self._by_id.items():
            if session.last_used > oldest_allowed:
                break
            if not session.stepping.locked():
                expired.append(episode_id)
        for episode_id in expired:
            self.drop(episode_id)

    def _make_room(self) -> None:
        self.drop_expired()
        if self._service.is_full:
            # A finished episode is kept only for `/state`, and gives way to a new one.
            finished = (key for key, old in self._by_id.items() if old.environment.state.done)
            self.drop(next(finished, ""))

    def _only_unclaimed(self, address: str) -> str:
        ids = list(self._unclaimed.get(address, ()))
        unfinished = [key for key in ids if not self._by_id[key].environment.state.done]
        if len(unfinished) > 1:
            raise Conflict(
                f"{len(unfinished)} episodes are open from your address. Say which with "
                "episode_id, which /reset gave you."
            )
        if not unfinished and len(ids) != 1:
            raise Conflict("No episode is open. Call /reset first, or give an episode_id.")
        return (unfinished or ids)[0]

    def drop(self, episode_id: str) -> None:
        self.claim(episode_id)
        if session := self._by_id.pop(episode_id, None):
            self._service.sessions.discard(session)
