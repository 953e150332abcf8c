//! Any preset in a test scene, with the inspector. Saving the file changes the water.

#[path = "../common/banks.rs"]
#[expect(dead_code, reason = "one water has no other to make way for")]
mod banks;
mod basin;
#[path = "../common/mod.rs"]
mod common;
#[path = "../common/land.rs"]
mod land;
mod local;
mod meadow;
#[path = "../common/noise.rs"]
mod noise;
mod open_sea;
#[path = "../common/orbit.rs"]
mod orbit;
mod props;
#[path = "../common/shapes.rs"]
mod shapes;
#[path = "../common/stage.rs"]
mod stage;

use std::{
    path::{Path, PathBuf},
    time::Duration,
};

use bevy::{asset::AssetPath, prelude::*, time::common_conditions::on_real_timer};
use bevy_swell::prelude::*;
use clap::Parser;

/// Shows a preset in a test scene, with the inspector. Saving the file changes the water.
///
/// Drag to orbit, and scroll to zoom.
#[derive(Parser)]
struct Args {
    /// The preset to show [default: the ocean]
    #[arg(value_name = "PRESET.water.ron")]
    preset: Option<PathBuf>,
    /// Modifiers or a wave to add, with commas between
    #[arg(long, value_delimiter = ',')]
    with: Vec<local::Local>,
    #[command(flatten)]
    stage: stage::Stage,
    #[command(flatten)]
    flags: common::Flags,
}

const DEFAULT_PRESET: &str = "assets/presets/ocean.water.ron";

/// The file is read first, since the scene depends on it, and so that a bad one ends the program.
#[cfg(not(target_family = "wasm"))]
fn main() -> AppExit {
    let args: Args = common::arguments();
    let default = || Path::new(env!("CARGO_MANIFEST_DIR")).join(DEFAULT_PRESET);
    let path = args.preset.clone().unwrap_or_else(default);
    match Water::from_preset_file(&path).and_then(|water| Ok((water, path.canonicalize()?))) {
        Ok((water, path)) => show(water, path, args),
        Err(error) => {
            eprintln!("error: {}: {error}", path.display());
            AppExit::error()
        }
    }
}

/// In a browser it comes from the page's server.
#[cfg(target_family = "wasm")]
fn main() {
    use bevy::asset::io::{AssetReader, Reader, wasm::HttpWasmAssetReader};

    async fn fetch(path: &Path) -> Result<Water> {
        let mut bytes = Vec::new();
        HttpWasmAssetReader::new(".").read(path).await?.read_to_end(&mut bytes).await?;
        Ok(Water::from_preset(bytes)?)
    }
    let args: Args = common::arguments();
    let path = args.preset.clone().unwrap_or(DEFAULT_PRESET.into());
    let start = async move {
        match fetch(&path).await {
            Ok(water) => _ = show(water, path, args),
            Err(error) => web_sys::console::error_1(&format!("{}: {error}", path.display()).into()),
        }
    };
    bevy::tasks::TaskPool::new().spawn_local(start).detach();
}

fn show(water: Water, path: PathBuf, Args { with, stage, flags, .. }: Args) -> AppExit {
    let (folder, file) =
        path.parent().zip(path.file_name()).expect("a file has a folder and a name");
    let mut app = flags.app("gallery", Some(folder));
    app.add_plugins((WaterPlugin, orbit::plugin));
    let (scene, framing): (fn(&mut App), _) = match water.shape {
        WaterShape::Endless => (open_sea::plugin, open_sea::framing(&water)),
        WaterShape::Rectangle { .. } => (basin::plugin, basin::framing(&water)),
        _ => (meadow::plugin, meadow::framing(&water)),
    };
    let span = framing.span;
    stage.set(app.add_plugins(scene), framing);
    if app.is_plugin_added::<bevy::winit::WinitPlugin>() {
        app.add_plugins(WaterInspectorPlugin);
    }
    let handle = app.world().resource::<AssetServer>().load(AssetPath::from_path_buf(file.into()));
    let body = app
        .world_mut()
        .spawn((Name::new(file.display().to_string()), water, WaterPreset(handle)))
        .id();
    local::add(&mut app, body, &with, span);
    app.add_systems(
        Update,
        reload_when_saved(path).run_if(on_real_timer(Duration::from_millis(250))),
    )
    .run()
}

/// A game would turn on Bevy's `file_watcher`. That watches all of a folder, and this may be any.
fn reload_when_saved(path: PathBuf) -> impl FnMut(Single<&WaterPreset>, Res<AssetServer>) {
    let saved_at = move || path.metadata().and_then(|metadata| metadata.modified()).ok();
    let mut last = saved_at();
    move |preset, assets| {
        if let Some(time) = saved_at()
            && last.replace(time) != Some(time)
            && let Some(path) = preset.0.path()
        {
            assets.reload(path);
        }
    }
}
