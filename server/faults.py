"""How errors reach a client: as a `detail` that names the cause, and never as a reward."""

import logging
import traceback

from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from pydantic_core import PydanticSerializationError

from code_review_env.errors import RETRY_AFTER_SECONDS, Overloaded, UserError, describe_field
from code_review_env.sandbox import SandboxError

logger = logging.getLogger("uvicorn.error")


def report_fault(fault: Exception) -> str:
    """Log a fault of ours, and give the message for the client."""
    if isinstance(fault, SandboxError):
        logger.error("%s", fault)
        return str(fault)
    # Without the exception's message, which could quote a submission or a hidden case.
    logger.error("%s\n%s", type(fault).__name__, "".join(traceback.format_tb(fault.__traceback__)))
    return f"The server failed ({type(fault).__name__}). The step was not counted."


def problem(status: int, detail: str) -> JSONResponse:
    headers = {"Retry-After": str(RETRY_AFTER_SECONDS)} if status == 503 else None
    return JSONResponse({"detail": detail}, status, headers)


def add_error_handlers(app: FastAPI) -> None:
    @app.exception_handler(UserError)
    async def user_error(request: Request, error: UserError) -> JSONResponse:
        return problem(error.status, str(error))

    @app.exception_handler(RequestValidationError)
    async def invalid_request(request: Request, error: RequestValidationError) -> JSONResponse:
        # FastAPI's own answer would echo the input, however large.
        return problem(422, "; ".join(map(describe_field, error.errors()[:5])))

    @app.exception_handler(UnicodeEncodeError)
    @app.exception_handler(PydanticSerializationError)
    async def unsendable(request: Request, error: Exception) -> JSONResponse:
        # OpenEnv's routes quote the request, and JSON lets it hold what UTF-8 can't.
        if "surrogates not allowed" not in str(error):
            raise error
        return problem(422, "The request holds a lone surrogate.")

    @app.exception_handler(Overloaded)
    async def overloaded(request: Request, error: Overloaded) -> JSONResponse:
        return problem(503, str(error))

    @app.exception_handler(SandboxError)
    async def sandbox_failed(request: Request, error: SandboxError) -> JSONResponse:
        return problem(503, report_fault(error))
