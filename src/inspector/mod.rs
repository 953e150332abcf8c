//! The egui panel.

mod body;
mod sea;
mod waves;
mod widgets;

use bevy::{camera::RenderTarget, diagnostic::DiagnosticsStore, prelude::*};
use bevy_egui::{
    EguiContext, EguiContexts, EguiGlobalSettings, EguiPlugin, EguiPrimaryContextPass,
    PrimaryEguiContext, egui,
};

use crate::{StreamPlugin, Water, WaterClock, WaterPlugin};
use widgets::{row, slider};

/// A window in which every [`Water`] can be tuned while the game runs.
///
/// It adds `EguiPlugin` unless the game has, so a game that adds that itself does so first. If the
/// camera with egui's context is despawned, it puts `PrimaryEguiContext` on another.
#[derive(Clone, Copy, Debug, Default)]
pub struct WaterInspectorPlugin;

impl Plugin for WaterInspectorPlugin {
    fn build(&self, app: &mut App) {
        if !app.is_plugin_added::<EguiPlugin>() {
            app.add_plugins(EguiPlugin::default());
        }
        app.add_systems(EguiPrimaryContextPass, panel).add_systems(Update, outlive_cameras);
    }

    fn finish(&self, app: &mut App) {
        assert!(app.is_plugin_added::<WaterPlugin>(), "WaterInspectorPlugin needs WaterPlugin");
    }
}

/// `EguiPlugin` puts its context on the first camera, and makes no other when that is despawned.
fn outlive_cameras(
    mut commands: Commands,
    settings: Res<EguiGlobalSettings>,
    contexts: Query<(), With<PrimaryEguiContext>>,
    cameras: Query<(Entity, &Camera, &RenderTarget), Without<EguiContext>>,
    mut has_existed: Local<bool>,
) {
    *has_existed |= !contexts.is_empty();
    if *has_existed && contexts.is_empty() && settings.auto_create_primary_context {
        let on_screen = cameras.iter().filter(|(_, camera, target)| {
            camera.is_active && matches!(target, RenderTarget::Window(_))
        });
        if let Some((entity, ..)) = on_screen.max_by_key(|(_, camera, _)| camera.order) {
            commands.entity(entity).try_insert(PrimaryEguiContext);
        }
    }
}

fn panel(
    mut contexts: EguiContexts,
    mut bodies: Query<(Entity, NameOrEntity, &mut Water, &GlobalTransform)>,
    mut clock: ResMut<WaterClock>,
    diagnostics: Res<DiagnosticsStore>,
    mut picked: Local<Option<Entity>>,
) {
    let Ok(context) = contexts.ctx_mut() else { return };
    let mut names: Vec<_> =
        bodies.iter().map(|(entity, name, ..)| (entity, name.to_string())).collect();
    names.sort_by_key(|(entity, _)| entity.index_u32());
    let mut current = names.iter().position(|(entity, _)| Some(*entity) == *picked).unwrap_or(0);

    let height = context.content_rect().height() - 60.0;
    let window = egui::Window::new("Water").default_pos([12.0, 12.0]).default_size([300.0, height]);
    window.show(context, |ui| {
        egui::Grid::new("frame").show(ui, |ui| {
            cost(ui, &diagnostics);
            time(ui, &mut clock);
            if !names.is_empty() {
                row(ui, "Body", "The water that is being edited", |ui| {
                    egui::ComboBox::from_id_salt("body").show_index(
                        ui,
                        &mut current,
                        names.len(),
                        |i| &names[i].1,
                    )
                });
            }
        });
        *picked = names.get(current).map(|(entity, _)| *entity);
        let Some(Ok((_, _, mut water, transform))) = picked.map(|entity| bodies.get_mut(entity))
        else {
            ui.label("There is no water in the world.");
            return;
        };
        ui.separator();
        // Editing a copy leaves the component unchanged until something is.
        let mut edited = water.clone();
        egui::ScrollArea::vertical()
            .show(ui, |ui| body::edit(ui, &mut edited, transform.scale().xz().abs()));
        water.set_if_neq(edited);
    });
}

fn cost(ui: &mut egui::Ui, diagnostics: &DiagnosticsStore) {
    let bytes = diagnostics
        .get_measurement(&StreamPlugin::UPLOADED_BYTES)
        .map_or(0.0, |latest| latest.value);
    let smoothed =
        |path| diagnostics.get(&path).and_then(|diagnostic| diagnostic.smoothed()).unwrap_or(0.0);
    let (waves, staging) = (smoothed(WaterPlugin::CPU_TIME), smoothed(StreamPlugin::CPU_TIME));
    row(ui, "Uploaded", "All that was streamed in the last frame", |ui| {
        ui.label(format!("{bytes} bytes a frame"))
    });
    row(ui, "CPU", "Computing the surface, and copying it for the GPU", |ui| {
        ui.label(format!("{waves:.2} ms waves + {staging:.2} ms staging"))
    });
}

fn time(ui: &mut egui::Ui, clock: &mut ResMut<WaterClock>) {
    let (mut paused, mut speed) = (clock.is_paused(), clock.speed());
    let label = format!("Paused   ({:.1} s)", clock.seconds());
    if row(ui, "Clock", "Stops the water and nothing else", |ui| ui.checkbox(&mut paused, label))
        .changed()
    {
        if paused { clock.pause() } else { clock.unpause() }
    }
    if row(ui, "Time scale", "Water seconds a second", |ui| {
        ui.add(slider(&mut speed, 0.0..=4.0, " ×"))
    })
    .changed()
    {
        clock.set_speed(speed);
    }
}
