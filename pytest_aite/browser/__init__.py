"""A browser as the engine sees it: contexts, pages, frames and logs, over the interfaces in `driver`."""
