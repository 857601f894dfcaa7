//! Points and rectangles, with the origin at the top left.

/// Signed, because a second display can lie left of or above the first.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Default)]
pub struct Point {
    pub x: i32,
    pub y: i32,
}

/// `right` and `bottom` are exclusive.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Default, serde::Serialize)]
pub struct Rect {
    pub left: i32,
    pub top: i32,
    pub right: i32,
    pub bottom: i32,
}

impl Rect {
    pub const fn new(left: i32, top: i32, right: i32, bottom: i32) -> Self {
        Self { left, top, right, bottom }
    }

    pub const fn sized(left: i32, top: i32, width: i32, height: i32) -> Self {
        Self::new(left, top, left + width, top + height)
    }

    pub fn width(self) -> i32 {
        (self.right - self.left).max(0)
    }

    pub fn height(self) -> i32 {
        (self.bottom - self.top).max(0)
    }

    pub fn area(self) -> i32 {
        self.width().saturating_mul(self.height())
    }

    pub fn is_empty(self) -> bool {
        self.area() == 0
    }

    pub fn centre(self) -> Point {
        Point { x: (self.left + self.right) / 2, y: (self.top + self.bottom) / 2 }
    }

    pub fn contains(self, point: Point) -> bool {
        (self.left..self.right).contains(&point.x) && (self.top..self.bottom).contains(&point.y)
    }

    /// The `x` and `y` of each pixel, row by row.
    pub fn positions(self) -> impl Iterator<Item = (i32, i32)> {
        (self.top..self.bottom).flat_map(move |y| (self.left..self.right).map(move |x| (x, y)))
    }

    pub fn intersect(self, other: Self) -> Self {
        let (left, top) = (self.left.max(other.left), self.top.max(other.top));
        let right = self.right.min(other.right).max(left);
        Self::new(left, top, right, self.bottom.min(other.bottom).max(top))
    }

    pub fn overlaps(self, other: Self) -> bool {
        !self.intersect(other).is_empty()
    }

    pub fn union(self, other: Self) -> Self {
        Self::new(
            self.left.min(other.left),
            self.top.min(other.top),
            self.right.max(other.right),
            self.bottom.max(other.bottom),
        )
    }

    /// Negative amounts grow the rectangle.
    pub fn inset(self, x: i32, y: i32) -> Self {
        Self::new(self.left + x, self.top + y, self.right - x, self.bottom - y)
    }

    pub fn shifted(self, x: i32, y: i32) -> Self {
        Self::new(self.left + x, self.top + y, self.right + x, self.bottom + y)
    }

    pub fn with_rows(self, top: i32, bottom: i32) -> Self {
        Self { top, bottom, ..self }
    }

    pub fn with_columns(self, left: i32, right: i32) -> Self {
        Self { left, right, ..self }
    }
}
