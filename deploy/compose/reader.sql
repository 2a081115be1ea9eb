-- The account that Grafana and analysts use. It can read what topicd creates, and change nothing.
\getenv password READER_PASSWORD
CREATE ROLE reader LOGIN PASSWORD :'password';
ALTER DEFAULT PRIVILEGES GRANT SELECT ON TABLES TO reader;
