"""Methods for the results of other libraries. `core.generics.ADAPTERS` imports them on demand."""
