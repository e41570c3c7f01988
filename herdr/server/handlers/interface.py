"""Saving what a person sets in the interface."""

import os

from herdr.config.loading import ConfigError
from herdr.host.files import make_private_directory, write_atomically
from herdr.host.paths import config_file
from herdr.model import Refused
from herdr.model.properties import SetSidebar
from herdr.protocol.methods import interface as api
from herdr.protocol.methods.layouts import SidebarSet
from herdr.protocol.methods.server import ConfigReload, ServerReloadConfig
from herdr.protocol.registry import Ok
from herdr.server.call import Call, handles
lazy from herdr.config.editing import with_settings


@handles(api.ConfigSet)
async def set_config(call: Call, params: api.ConfigSet) -> ConfigReload:
    path = config_file()
    try:
        make_private_directory(os.path.dirname(path))
        write_atomically(path, with_settings(path, params.changes))
    except (ConfigError, OSError) as error:
        raise Refused("config_not_saved", str(error)) from None
    return await call.delegate(ServerReloadConfig())


@handles(SidebarSet)
async def set_sidebar(call: Call, params: SidebarSet) -> Ok:
    await call.change(SetSidebar(params.sidebar))
    return Ok()
