//! The views tab, and the debug overlays that it draws: flow, hull forces and the gauge.

use bevy::{camera::RenderTarget, prelude::*};
use bevy_egui::{
    EguiContexts,
    egui::{self, Color32, Painter, Pos2, Stroke, Ui},
};

use super::{
    modifiers::ModifierTool,
    plots::Gauge,
    widgets::{choice, row},
};
use crate::{HullForces, HullMotion, WaterDebugView, WaterQuery, mesh::Cameras};

/// The spacing of flow arrows in egui points, and their range in metres.
const FLOW_SPACING: usize = 52;
const FLOW_RANGE: f32 = 300.0;

/// The length of an arrow for 1 m/s, and for a hull's weight, as a share of its distance.
const FLOW_SCALE: f32 = 0.03;
const FORCE_SCALE: f32 = 0.15;

#[derive(Resource, Default)]
pub(super) struct Overlays {
    flow: bool,
    forces: bool,
}

impl Overlays {
    pub fn ui(&mut self, ui: &mut Ui, view: Option<&mut ResMut<WaterDebugView>>) {
        if let Some(view) = view {
            use WaterDebugView::*;
            let mut chosen = **view;
            row(ui, "Surface", "For all the water. It changes no setting", |ui| {
                let views = [
                    ("Shaded", Shaded),
                    ("Wireframe", Wireframe),
                    ("Levels of detail", Detail),
                    ("Normals", Normals),
                    ("Foam", Foam),
                ];
                ui.vertical(|ui| choice(ui, &mut chosen, views));
            });
            view.set_if_neq(chosen);
        }
        let tip = "The surface's velocity. And each hull's weight in red, with the water's force on it in green";
        row(ui, "Arrows", tip, |ui| {
            ui.checkbox(&mut self.flow, "Flow") | ui.checkbox(&mut self.forces, "Hull forces")
        });
    }
}

/// A camera's part of the window, in egui's points.
struct Pane<'a> {
    camera: &'a Camera,
    transform: &'a GlobalTransform,
    /// egui points per logical pixel.
    scale: f32,
    painter: Painter,
}

impl Pane<'_> {
    fn ray(&self, at: Pos2) -> Option<Ray3d> {
        self.camera.viewport_to_world(self.transform, Vec2::new(at.x, at.y) / self.scale).ok()
    }

    fn project(&self, point: Vec3) -> Option<Pos2> {
        let pixel = self.camera.world_to_viewport(self.transform, point).ok()?;
        Some(Pos2::from((pixel * self.scale).to_array()))
    }

    /// `vector` is in shares of the distance from the camera.
    fn arrow(&self, from: Vec3, vector: Vec3, color: Color32) {
        let to = from + vector * from.distance(self.transform.translation());
        if let Some((from, to)) = self.project(from).zip(self.project(to)) {
            self.painter.arrow(from, to - from, Stroke::new(2.0, color));
        }
    }
}

pub(super) fn draw(
    (mut contexts, mut commands, water): (EguiContexts, Commands, WaterQuery),
    (mut gauge, mut tool, overlays): (ResMut<Gauge>, ResMut<ModifierTool>, Res<Overlays>),
    (cameras, targets): (Cameras, Query<&RenderTarget>),
    hulls: Query<(&HullMotion, &HullForces)>,
) {
    let Ok(context) = contexts.ctx_mut() else { return };
    let click = (gauge.is_being_placed || tool.pending.is_some()).then(|| {
        let screen = context.content_rect();
        let area = egui::Area::new("gauge".into()).order(egui::Order::Background);
        let cover = |ui: &mut Ui| ui.allocate_rect(screen, egui::Sense::click());
        let response = area.fixed_pos(screen.min).show(context, cover).inner;
        let response = response.on_hover_cursor(egui::CursorIcon::Crosshair);
        response.interact_pointer_pos().filter(|_| response.clicked())
    });

    for view in cameras.active() {
        let (camera, transform) = (view.camera, view.transform);
        let is_on_screen = matches!(targets.get(view.entity), Ok(RenderTarget::Window(_)));
        let Some(bounds) = camera.logical_viewport_rect().filter(|_| is_on_screen) else {
            continue;
        };
        let scale = camera.target_scaling_factor().unwrap_or(1.0) / context.pixels_per_point();
        let [min, max] =
            [bounds.min, bounds.max].map(|corner| Pos2::from((corner * scale).to_array()));
        let bounds = egui::Rect { min, max };
        let painter = context.layer_painter(egui::LayerId::background()).with_clip_rect(bounds);
        let pane = Pane { camera, transform, scale, painter };

        let ray = click.flatten().filter(|at| bounds.contains(*at)).and_then(|at| pane.ray(at));
        if let Some(hit) = ray.and_then(|ray| water.cast_ray(ray, f32::INFINITY)) {
            if gauge.is_being_placed {
                gauge.place(hit.point);
            }
            tool.click(&mut commands, hit.point, hit.distance);
        }
        if let Some(marker) = gauge.marker().and_then(|point| pane.project(point)) {
            pane.painter.circle(marker, 5.0, Color32::ORANGE, Stroke::new(1.5, Color32::WHITE));
        }
        if overlays.flow {
            draw_flow(&pane, &water);
        }
        for (motion, forces) in hulls.iter().filter(|(it, _)| overlays.forces && it.mass > 0.0) {
            let centre =
                motion.transform.translation + motion.transform.rotation * motion.centre_of_mass;
            let per_newton = FORCE_SCALE / (motion.mass * motion.gravity.length().max(1.0));
            pane.arrow(centre, motion.gravity * motion.mass * per_newton, Color32::LIGHT_RED);
            if forces.water.is_some() {
                pane.arrow(forces.centre_of_buoyancy, forces.force * per_newton, Color32::GREEN);
            }
        }
    }
}

fn draw_flow(pane: &Pane, water: &WaterQuery) {
    let bounds = pane.painter.clip_rect();
    let steps = |range: egui::Rangef| {
        (range.min as usize + FLOW_SPACING / 2..range.max as usize).step_by(FLOW_SPACING)
    };
    for x in steps(bounds.x_range()) {
        for y in steps(bounds.y_range()) {
            if let Some(ray) = pane.ray(Pos2::new(x as f32, y as f32))
                && let Some(hit) = water.cast_ray(ray, FLOW_RANGE)
                && let Some(sample) = water.sample(hit.point)
            {
                pane.arrow(hit.point, sample.velocity * FLOW_SCALE, Color32::YELLOW);
            }
        }
    }
}
