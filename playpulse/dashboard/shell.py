"""The HTML around the panels, and the login form."""

from collections.abc import Callable
from pathlib import Path

from fastapi import APIRouter, Request, Response
from fastapi.responses import PlainTextResponse
from fastapi.templating import Jinja2Templates

from playpulse.dashboard.access import Access
from playpulse.dashboard.pages import Page
from schemas.settings.web import WebSettings

templates = Jinja2Templates(Path(__file__).parent / "templates")


def shell_routes(pages: list[Page], access: Access, web: WebSettings) -> APIRouter:
    router = APIRouter()
    menu = [page for page in pages if page.under is None]

    def show(page: Page) -> Callable[[Request], Response]:
        def render(request: Request) -> Response:
            context = {"page": page, "menu": menu, "guarded": access.guarded}
            return templates.TemplateResponse(request, "page.html", context)

        return render

    for page in pages:
        router.get(page.path)(show(page))

    def form(request: Request, *, refused: bool) -> Response:
        context = {"refused": refused, "has_password": bool(web.password)}
        return templates.TemplateResponse(request, "login.html", context, 401 if refused else 200)

    @router.get("/login")
    async def ask(request: Request) -> Response:
        return form(request, refused=False)

    @router.post("/login")
    async def log_in(request: Request) -> Response:
        return await access.log_in(request) or form(request, refused=True)

    @router.post("/logout")
    async def log_out() -> Response:
        return access.log_out()

    @router.get("/healthz")
    async def alive() -> Response:
        return PlainTextResponse("ok\n")

    return router
