//! Tests that draw. They need a graphics driver: `scripts/test` runs them.

mod assets;
mod batches;
mod capture;
mod layouts;
mod motion;
mod ocean;
mod scene;
mod twins;
mod water;
