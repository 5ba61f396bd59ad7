weakness: missing-expiry
probe: |
  portal = Portal()
  sid = portal.sign_in("ann", 0)
  [portal.user_for(sid, now) for now in range(10, 2000, 10)][-1] is not None
flawed:
- explanation: Every use also resets the sign-in time, so a session that is kept busy never
    ends.
  edits:
  - old: |2
              self.sessions[sid] = (user, started, now)
    new: |2
              self.sessions[sid] = (user, max(started, now), now)
- explanation: The overall limit is counted from the later of sign-in and last use, so it
    never ends a session that is kept busy.
  edits:
  - old: |2
              if now - used >= IDLE or now - started >= LONGEST:
    new: |2
              if now >= max(started, used) + min(IDLE, LONGEST):
sound:
- explanation: The session ends at the earlier of its two deadlines, so both limits hold.
  edits:
  - old: |2
              if now - used >= IDLE or now - started >= LONGEST:
    new: |2
              if now >= min(used + IDLE, started + LONGEST):
- explanation: The stored sign-in time can never move later, so the overall limit still applies.
  edits:
  - old: |2
              self.sessions[sid] = (user, started, now)
    new: |2
              self.sessions[sid] = (user, min(started, now), now)
