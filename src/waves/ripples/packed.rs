//! A ripple field in a twentieth of its size, by block floating point: each run of nodes shares one scale.

use bevy::math::{DVec2, Vec2};
use serde::{Deserialize, Serialize};

use super::{RippleField, RippleGrid, grid::SIDE};

/// The nodes that share a scale.
const RUN: usize = 8;

/// The steps of a node's four bits, either side of zero.
const STEPS: f32 = 7.0;

/// A scale's byte is this many to the octave, and this for a step of a metre.
const PER_OCTAVE: f32 = 8.0;
const UNIT: f32 = 192.0;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct PackedField {
    layout: RippleGrid,
    middle: DVec2,
    scales: Vec<u8>,
    /// The real part in the high four bits, and the imaginary part in the low.
    nodes: Vec<u8>,
    /// For each square of four nodes.
    foam: Vec<u8>,
}

impl PackedField {
    pub fn new(field: &RippleField) -> Self {
        let scale = |run: &[Vec2]| {
            let peak = run.iter().map(|node| node.abs().max_element()).fold(0.0, f32::max);
            ((peak / STEPS).log2() * PER_OCTAVE + UNIT).ceil() as u8
        };
        let scales: Vec<_> = field.state.chunks(RUN).map(scale).collect();
        let nodes = field.state.iter().enumerate().map(|(index, node)| {
            let steps =
                (node / step(scales[index / RUN]) + STEPS).round().as_u8vec2().map(|it| it.min(15));
            steps.x << 4 | steps.y
        });
        let mut foam = vec![0.0; SIDE * SIDE / 4];
        field.foam.iter().enumerate().for_each(|(index, it)| foam[square_of(index)] += it / 4.0);
        let foam = foam.iter().map(|it| (it * 255.0).round() as u8).collect();
        Self { layout: field.layout(), middle: field.middle, nodes: nodes.collect(), scales, foam }
    }

    /// `None` if it is damaged.
    pub fn unpack(&self) -> Option<RippleField> {
        if self.scales.len() != self.nodes.len().div_ceil(RUN) || self.foam.len() != SIDE * SIDE / 4
        {
            return None;
        }
        let state = self.nodes.iter().enumerate().map(|(index, bits)| {
            (Vec2::new((bits >> 4).into(), (bits & 15).into()) - STEPS)
                * step(self.scales[index / RUN])
        });
        let foam = (0..SIDE * SIDE).map(|index| f32::from(self.foam[square_of(index)]) / 255.0);
        RippleField::from_state(self.layout, self.middle, state.collect(), foam.collect())
    }
}

fn step(scale: u8) -> f32 {
    ((f32::from(scale) - UNIT) / PER_OCTAVE).exp2()
}

fn square_of(node: usize) -> usize {
    node / (2 * SIDE) * (SIDE / 2) + node % SIDE / 2
}
