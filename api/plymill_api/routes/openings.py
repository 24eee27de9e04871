"""Routes for openings."""

from fastapi import APIRouter

router = APIRouter()
