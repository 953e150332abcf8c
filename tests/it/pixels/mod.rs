//! Tests that draw. They need a graphics driver: `scripts/test` runs them.

mod assets;
mod batches;
mod capture;
mod coast;
mod diving;
mod examples;
mod layouts;
mod look;
mod motion;
mod ocean;
mod scene;
mod studio;
mod twins;
mod water;
