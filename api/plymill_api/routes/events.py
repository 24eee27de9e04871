"""Routes for events."""

from fastapi import APIRouter

router = APIRouter()
