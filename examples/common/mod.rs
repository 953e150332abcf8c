//! The flags and set-up that every drawing example shares.

mod backend;
mod shot;
mod wine;

use std::{
    path::{Path, PathBuf},
    time::Duration,
};

use bevy::{
    app::ScheduleRunnerPlugin, asset::AssetMetaCheck, prelude::*, render::RenderPlugin,
    time::TimeUpdateStrategy, window::ExitCondition, winit::WinitPlugin,
};
use bevy_swell::limits::CLOCK_SECONDS;
use clap::{Args, Parser};

use backend::Backend;

#[cfg(not(target_family = "wasm"))]
pub fn arguments<A: Parser>() -> A {
    A::parse()
}

/// A page's address stands for the command line: `?regatta&--autopilot&--hour=6`.
#[cfg(target_family = "wasm")]
pub fn arguments<A: Parser>() -> A {
    let address = web_sys::window().and_then(|window| window.document()?.url().ok());
    let words = address.iter().flat_map(|address| address.split(['?', '&']).skip(1));
    A::try_parse_from(words).unwrap_or_else(|error| {
        web_sys::console::error_1(&error.to_string().into());
        std::process::abort()
    })
}

#[derive(Args, Clone)]
pub struct Flags {
    /// Draw off-screen, save a picture and exit. Needs no display
    #[arg(long, value_name = "FILE.png")]
    shot: Option<PathBuf>,
    /// The time to start at, or to picture [default: 0 in a window, and a good moment for a picture]
    #[arg(long, value_name = "SECONDS", value_parser = seconds, allow_negative_numbers = true)]
    time: Option<f64>,
    /// The size of the window or picture, in pixels
    #[arg(long, value_name = "WxH", default_value = "1280x720", value_parser = size)]
    size: UVec2,
    /// The graphics API [default: dx12 on Windows, and wgpu's choice elsewhere]
    #[arg(long)]
    backend: Option<Backend>,
}

/// The example's own time: `--time` and onward in a window, and up to `--time` for a picture.
#[derive(Resource, Clone, Copy)]
pub struct Playhead {
    pub seconds: f64,
}

impl Flags {
    /// An app with Bevy's own plugins, which draws to a window or to a file.
    #[allow(dead_code, reason = "some examples simulate")]
    pub fn app(&self, name: &str, asset_folder: Option<&Path>) -> App {
        self.build(name, asset_folder, 0.0)
    }

    /// With no `--time`, a picture is taken `picture_time` seconds in.
    fn build(&self, name: &str, asset_folder: Option<&Path>, picture_time: f64) -> App {
        let file_path = asset_folder.unwrap_or(Path::new(".")).display().to_string();
        let plugins = DefaultPlugins.set(AssetPlugin {
            file_path,
            watch_for_changes_override: Some(false),
            meta_check: AssetMetaCheck::Never,
            ..default()
        });
        let settings = wine::restrict(backend::settings(self.backend));
        let has_display = !cfg!(target_os = "linux")
            || std::env::var_os("DISPLAY").is_some_and(|name| !name.is_empty());
        let shot =
            self.shot.clone().or_else(|| (!has_display).then(|| format!("{name}.png").into()));
        let render = RenderPlugin {
            render_creation: settings.into(),
            synchronous_pipeline_compilation: shot.is_some(),
            ..default()
        };

        let mut app = App::new();
        let time = self.time.unwrap_or(if shot.is_some() { picture_time } else { 0.0 });
        app.insert_resource(Playhead { seconds: time });
        if let Some(path) = shot {
            let no_window = WindowPlugin {
                primary_window: None,
                exit_condition: ExitCondition::DontExit,
                ..default()
            };
            let plugins = plugins.set(render).set(no_window).disable::<WinitPlugin>();
            #[cfg(not(target_family = "wasm"))]
            let plugins =
                plugins.disable::<bevy::render::pipelined_rendering::PipelinedRenderingPlugin>();
            app.add_plugins((plugins, ScheduleRunnerPlugin::default())).insert_resource(
                TimeUpdateStrategy::ManualDuration(Duration::from_secs_f64(shot::STEP)),
            );
            shot::plugin(&mut app, path, self.size, time);
        } else {
            let window = Window {
                title: name.into(),
                resolution: self.size.into(),
                fit_canvas_to_parent: true,
                ..default()
            };
            app.add_plugins(
                plugins.set(render).set(WindowPlugin { primary_window: Some(window), ..default() }),
            )
            .add_systems(Update, backend::drop_multisampling)
            .add_systems(
                PreUpdate,
                |mut playhead: ResMut<Playhead>, time: Res<Time>| {
                    playhead.seconds += time.delta_secs_f64()
                },
            );
        }
        app.add_plugins(wine::plugin).add_systems(Startup, (backend::show, shot::set_water_clock));
        app
    }

    /// As [`app`](Self::app), for a scene with a history. It gets to `--time` by running its fixed steps.
    #[allow(dead_code, reason = "most examples have none")]
    pub fn simulating_app(&self, name: &str, picture_time: f64) -> App {
        if self.time.is_some_and(|time| !(0.0..=3600.0).contains(&time)) {
            eprintln!("error: --time must be from 0 to 3600 here, since all of it is simulated");
            std::process::exit(1);
        }
        let mut app = self.build(name, None, picture_time);
        app.insert_resource(shot::Simulated)
            .add_systems(First, shot::catch_up.after(bevy::time::TimeSystems));
        app
    }
}

fn seconds(text: &str) -> Result<f64, String> {
    let seconds = text.parse().ok().filter(|seconds| CLOCK_SECONDS.contains(seconds));
    seconds.ok_or_else(|| format!("expected a number of seconds in {CLOCK_SECONDS:?}"))
}

fn size(text: &str) -> Result<UVec2, &'static str> {
    let side = |text: &str| text.parse().ok().filter(|side| (1..=8192).contains(side));
    let size = text
        .split_once(['x', 'X'])
        .and_then(|(width, height)| Some(UVec2::new(side(width)?, side(height)?)));
    size.ok_or("expected WIDTHxHEIGHT, each from 1 to 8192")
}
