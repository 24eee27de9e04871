"""Routes for ratings."""

from fastapi import APIRouter

router = APIRouter()
