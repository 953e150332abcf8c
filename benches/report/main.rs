//! Times each feature against its baseline in one run, and checks that both give the same result.
//!
//! It prints a line a row: `name`, `ours_ms`, `baseline_ms`, `ratio` and `cpu_ms`, with tabs between.
//! A name after `--` runs only the rows that start with it. `docs/performance.md` says what each row is.

mod bystanders;
mod clock;
mod coast;
mod editing;
mod edits;
#[path = "../../tests/it/grid.rs"]
mod grid;
#[path = "../../tests/it/headless.rs"]
mod headless;
mod hulls;
#[path = "../../examples/common/land.rs"]
#[allow(dead_code, reason = "shared with the examples")]
mod land;
mod leaves;
#[path = "../../examples/common/noise.rs"]
mod noise;
mod ocean;
mod regatta;
mod rows;
mod scaling;
#[path = "../../examples/common/shapes.rs"]
mod shapes;
mod ships;
mod timing;
mod upload;
mod waves;
mod world;

use bevy::utils::default;
use bevy_swell::{WaterQuality, stream::BatchVertex};

use rows::Times;

const ROWS: &[(&str, fn() -> Times)] = &[
    ("upload-256", || upload::positions(256, 1)),
    ("upload-512", || upload::positions(512, 1)),
    ("upload-1024", || upload::positions(1024, 1)),
    ("upload-many", || upload::positions(7, 2000)),
    ("waves-8", || waves::kernel(256, 8)),
    ("waves-32", || waves::kernel(256, 32)),
    ("waves-small", || waves::kernel(23, 5)),
    ("waves-large", || waves::kernel(1001, 77)),
    ("patch-frame", || waves::frame(256, 32, 1)),
    ("patch-many", || waves::frame(23, 5, 300)),
    ("height-pond", waves::heights),
    ("ocean-frame", || ocean::frame(ocean::Scene::default())),
    ("ocean-step", || ocean::frame(ocean::Scene { fixed_hertz: Some(64.0), ..default() })),
    ("ocean-step-240", || ocean::frame(ocean::Scene { fixed_hertz: Some(240.0), ..default() })),
    ("ocean-weather", || ocean::frame(ocean::Scene { changing_weather: true, ..default() })),
    ("ocean-cameras", || ocean::frame(ocean::Scene { second_camera: true, ..default() })),
    ("ocean-normals", || ocean::frame(ocean::Scene { own_material: true, ..default() })),
    ("ocean-low", || ocean::frame(ocean::Scene { quality: WaterQuality::Low, ..default() })),
    ("ocean-ultra", || ocean::frame(ocean::Scene { quality: WaterQuality::Ultra, ..default() })),
    ("ocean-bed", || ocean::frame(ocean::Scene { island: true, ..default() })),
    ("ocean-bed-weather", || {
        ocean::frame(ocean::Scene { island: true, changing_weather: true, ..default() })
    }),
    ("crowd-frame", coast::crowd_frame),
    ("crowd-query", coast::crowd_query),
    ("surf-query", coast::surf_query),
    ("river-frame", coast::river_frame),
    ("bed-edit", coast::bed_edit),
    ("terrain-chunk", world::swap_chunk),
    ("terrain-shift", world::shift_origin),
    ("terrain-dig", world::dig),
    ("terrain-rock", world::move_rock),
    ("terrain-flight", world::flight),
    ("regatta-storm", || regatta::from(92.0, WaterQuality::High)),
    ("regatta-rising", || regatta::from(45.0, WaterQuality::High)),
    ("regatta-medium", || regatta::from(92.0, WaterQuality::Medium)),
    ("ripple-region", ocean::wake),
    ("float-ship", ships::forces),
    ("float-turret", ships::turret),
    ("edit-wave", edits::wave),
    ("edit-size", edits::size),
    ("edit-resolution", edits::resolution),
    ("edit-depth", edits::depth),
    ("edit-tide", edits::tide),
    ("edit-coast", edits::coast),
    ("edit-river", edits::river),
    ("edit-teleport", edits::teleport),
    ("edit-clock", edits::clock),
    ("edit-splashes", edits::splashes),
    ("start-up", edits::start_up),
    ("scale-preset-load", scaling::preset_load),
    ("scale-preset-save", scaling::preset_save),
    ("scale-outline", scaling::outline),
    ("scale-river-check", || scaling::river(false)),
    ("scale-river-step", || scaling::river(true)),
    ("scale-hull-make", || scaling::hull(false)),
    ("scale-hull-step", || scaling::hull(true)),
    ("scale-bobs", scaling::bobs),
    ("scale-pools", scaling::pools),
    ("scale-rocks", scaling::rocks),
    ("scale-modifiers", scaling::modifiers),
    ("scale-ray", scaling::ray),
    ("ray-splashes", scaling::ray_far_from_splashes),
    ("leaves-meshes", || leaves::against_meshes::<BatchVertex>(1)),
    ("leaves-merged", || leaves::against_meshes::<BatchVertex>(10_000)),
    ("leaves-lean", || leaves::against_meshes::<leaves::Lean>(1)),
    ("sculpt-brush", || editing::sculpt(513, 40)),
    ("sculpt-whole", || editing::sculpt(150, 150)),
    ("paint-brush", || editing::paint(2048, 100)),
    ("paint-whole", || editing::paint(1000, 1000)),
    ("bystanders-alone", || bystanders::ordinary_meshes(0)),
    ("bystanders-mixed", || bystanders::ordinary_meshes(1)),
];

fn main() {
    rows::run(ROWS);
}
