"""Routes for positions."""

from fastapi import APIRouter

router = APIRouter()
