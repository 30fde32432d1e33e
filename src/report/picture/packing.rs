//! Packs rectangles into an oval around the origin, without overlap.

use std::collections::BTreeSet;

use super::geometry::{Rect, Size};

/// The oval's width and height have this ratio.
const OVAL: Size = Size {
    width: 5,
    height: 3,
};

#[derive(Default)]
pub struct Packing {
    /// These are kept in the order of their left edges.
    placed: Vec<Rect>,
}

impl Packing {
    /// Takes the free place nearest to the origin. There always is one: the plane has no edge.
    pub fn place(&mut self, size: Size) -> Rect {
        let centred = Rect::new(-size.width / 2, -size.height / 2, size);
        // The best place is level with the origin, or else another rectangle is in its way.
        let touching = self
            .placed
            .iter()
            .flat_map(|other| [other.bottom, other.top - size.height]);
        let tops: BTreeSet<i64> = touching.collect();
        let best = tops
            .into_iter()
            .map(|top| self.slide_clear(Rect::new(centred.left, top, size)))
            .fold(self.slide_clear(centred), nearer);
        let index = self.placed.partition_point(|other| other.left < best.left);
        self.placed.insert(index, best);
        best
    }

    /// Moves `rect` left or right, no further than it takes to be free.
    fn slide_clear(&self, rect: Rect) -> Rect {
        let size = rect.size();
        let is_level = |other: &&Rect| other.top < rect.bottom && rect.top < other.bottom;
        // Both end up free: the nearest such left edge on either side of where `rect` is.
        let (mut leftwards, mut rightwards) = (rect.left, i64::MIN);
        for other in self.placed.iter().filter(is_level) {
            let last_before = other.left - size.width;
            if rightwards <= last_before {
                if last_before >= rect.left {
                    break;
                }
                leftwards = last_before;
            }
            rightwards = rightwards.max(other.right);
        }
        let at = |left| Rect::new(left, rect.top, size);
        if rightwards <= rect.left {
            rect
        } else {
            nearer(at(leftwards), at(rightwards))
        }
    }
}

fn nearer(a: Rect, b: Rect) -> Rect {
    std::cmp::min_by_key(a, b, |rect| {
        let across = (rect.left + rect.right) * OVAL.height;
        let down = (rect.top + rect.bottom) * OVAL.width;
        across.pow(2) + down.pow(2)
    })
}
