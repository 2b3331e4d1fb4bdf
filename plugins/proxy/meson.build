proxy_args = ['-DG_LOG_DOMAIN="SrtProxy"']
proxy_dir = plugindir / 'proxy'

# The parsers do no input or output, so that tests and fuzzers can link them alone.
proxy_parsers_dep = declare_dependency(
  link_with: static_library('srt-proxy-parsers',
    'http-body.c',
    'http-head.c',
    'http-request.c',
    'parent.c',
    'sniff.c',
    'socks.c',
    'ssh.c',
    'trust-store.c',
    c_args: proxy_args,
    dependencies: gio_dep,
    gnu_symbol_visibility: 'hidden',
  ),
  include_directories: include_directories('.'),
  dependencies: gio_dep,
)

bundled_plugins += shared_module('srt-proxy',
  'proxy-connection.c',
  'proxy-conversion.c',
  'proxy-dial.c',
  'proxy-duplex.c',
  'proxy-exchange.c',
  'proxy-inspection.c',
  'proxy-loop.c',
  'proxy-pipe.c',
  'proxy-plugin.c',
  'proxy-refusal.c',
  'proxy-relay.c',
  'proxy-resolver.c',
  'proxy-route.c',
  'proxy-scope.c',
  'proxy-sight.c',
  'proxy-stream.c',
  'proxy-tls.c',
  'proxy-trust.c',
  'proxy-tunnel.c',
  'request-rules.c',
  c_args: proxy_args,
  dependencies: [
    srt_dep,
    proxy_parsers_dep,
    host_machine.system() == 'windows' ? cc.find_library('ws2_32') : [],
  ],
  gnu_symbol_visibility: 'hidden',
  install: true,
  install_dir: proxy_dir,
)

# A module of its own, so that libsoup is loaded only when a request needs it.
bundled_plugins += shared_module('srt-proxy-http',
  'pool-address.c',
  'pool-carrier.c',
  'pool.c',
  c_args: proxy_args,
  dependencies: [gmodule_dep, proxy_parsers_dep, dependency('libsoup-3.0', version: '>= 3.2')],
  gnu_symbol_visibility: 'hidden',
  install: true,
  install_dir: proxy_dir,
)

# Likewise for GnuTLS.
bundled_plugins += shared_module('srt-proxy-tls',
  'tls-authority.c',
  'tls-engine.c',
  c_args: proxy_args,
  dependencies: [gio_dep, gmodule_dep, dependency('gnutls', version: '>= 3.6.5')],
  gnu_symbol_visibility: 'hidden',
  install: true,
  install_dir: proxy_dir,
)

configure_file(
  input: 'proxy.plugin.in',
  output: 'proxy.plugin',
  configuration: {'ABI': plugin_abi},
  install_dir: proxy_dir,
)
