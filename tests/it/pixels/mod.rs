//! Tests that draw. They need a graphics driver: `scripts/test` runs them.

mod capture;
mod motion;
mod scene;
mod twins;
mod water;
