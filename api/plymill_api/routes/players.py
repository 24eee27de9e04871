"""Routes for players."""

from fastapi import APIRouter

router = APIRouter()
